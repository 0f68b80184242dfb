# Django, a Celery worker, PostgreSQL, Redis and Vite. Each checkout gets its own ports and data.
# It needs npm, pg_config and redis-server on PATH, and a user other than root, whom PostgreSQL refuses.
#
#   make dev
#   runy exec api -- python manage.py makemigrations     # the new migration is applied at once
#   runy attach api                                      # after a breakpoint() in a view
#   make test
#   make stop
kind: port
name: postgres
spec: {scheme: postgres, host: 127.0.0.1}
---
kind: port
name: redis
spec: {scheme: redis, host: 127.0.0.1}
---
kind: port
name: api
spec: {preferred: 8020}
---
kind: port
name: web
spec: {preferred: 5180}
---
kind: folder
name: data
spec: {path: .data}
---
# Each install also watches a file that it makes, so that it runs again if its output is deleted.
kind: process
name: pip
spec:
  cmd: python3 -m venv .venv && .venv/bin/pip install --quiet -r requirements.txt
  watch: {include: [requirements.txt, .venv/pyvenv.cfg], cache: true}
---
kind: process
name: npm
spec:
  cmd: npm install --no-audit --no-fund
  cwd: web
  watch: {include: [package.json, package-lock.json, node_modules/.package-lock.json], cache: true}
---
# Any local user can connect without a password, so keep nothing private in this database.
kind: process
name: initdb
spec:
  cmd: test -f postgres/PG_VERSION || "$(pg_config --bindir)/initdb" -D postgres -U postgres -A trust --no-sync
  cwd: ${ folder.data.status.path }
---
kind: process
name: postgres
needs: ${ process.initdb.status.exit_code === 0 }
spec:
  cmd: exec "$(pg_config --bindir)/postgres" -D postgres -h "$PGHOST" -k ''
  cwd: ${ folder.data.status.path }
  env: ${ vars.postgres }
  health: {cmd: pg_isready}
  # On TERM it would wait for every client to leave.
  stop: {signal: INT, group: false}
---
kind: process
name: redis
spec:
  cmd: redis-server --bind 127.0.0.1 --port ${ port.redis.status.value } --save ''
  health: {tcp: "${ port.redis.status.value }"}
---
kind: process
name: migrate
needs:
  - ${ process.pip.status.exit_code === 0 }
  - ${ process.postgres.status.healthy }
spec:
  cmd: python manage.py migrate
  env: ["${ vars.postgres }", "${ vars.django }"]
  watch: {include: "*/migrations/*.py"}
---
# No `watch`: Django's own autoreloader follows the code.
kind: process
name: api
needs: ${ process.migrate.status.exit_code === 0 }
spec:
  cmd: python manage.py runserver ${ port.api.status.value }
  env: ["${ vars.postgres }", "${ vars.django }"]
  health: {tcp: "${ port.api.status.value }"}
---
# Celery has no autoreloader, so runy restarts it.
kind: process
name: worker
needs:
  - ${ process.migrate.status.exit_code === 0 }
  - ${ process.redis.status.healthy }
spec:
  cmd: celery --app shop.tasks worker --concurrency 1 --loglevel info
  env: ["${ vars.postgres }", "${ vars.django }"]
  watch: {include: "shop/**/*.py"}
  health: {log: ' ready\.'}
---
kind: process
name: web
needs: ${ process.npm.status.exit_code === 0 }
spec:
  cmd: node_modules/.bin/vite --strictPort --port ${ port.web.status.value }
  cwd: web
  env:
    VITE_API: ${ port.api.status.url }
  health: {http: "${ port.web.status.url }"}
---
# `runy run test` starts only what this reads: neither Redis nor Vite.
kind: process
name: test
needs: ${ process.migrate.status.exit_code === 0 }
spec:
  cmd: python manage.py test --noinput
  env: ["${ vars.postgres }", "${ vars.django }"]
  autostart: false
