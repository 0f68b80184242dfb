# PostgreSQL, Redis, migrations, an HTTP API and two workers. Each checkout gets its own ports and data.
# It needs pg_config, psql and redis-server on PATH, and a user other than root, whom PostgreSQL refuses.
#
#   runy up --wait
#   curl --data hello "$(runy get port.api.status.url)"     # queue a job
#   curl "$(runy get port.api.status.url)"                  # list the jobs and their results
#   runy exec api -- psql
#   runy down
kind: port
name: postgres
spec: {preferred: 5440, scheme: postgres}
---
kind: port
name: redis
spec: {preferred: 6390, scheme: redis}
---
kind: port
name: api
spec: {preferred: 8010}
---
kind: folder
name: data
spec:
  path: .data
  files: {.gitignore: "*\n"}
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
  restart: on-failure
  health: {cmd: pg_isready}
  # On TERM it would wait for every client to leave.
  stop: {signal: INT, group: false}
---
kind: process
name: redis
spec:
  cmd: redis-server
  args: [--bind, 127.0.0.1, --port, "${ port.redis.status.value }", --save, ""]
  restart: on-failure
  health: {tcp: "${ port.redis.status.value }"}
---
kind: process
name: migrate
needs: ${ process.postgres.status.healthy }
spec:
  cmd: python3 migrate.py
  env: ${ vars.postgres }
  watch: {include: ["migrations/*.sql"]}
---
kind: process
name: api
needs:
  - ${ process.migrate.status.exit_code === 0 }
  - ${ process.redis.status.healthy }
spec:
  cmd: python3 api.py ${ port.api.status.value }
  env: ["${ vars.postgres }", "${ vars.redis }"]
  restart: always
  watch: {include: [api.py, clients.py]}
  health: {http: "${ port.api.status.url }"}
---
kind: process
name: worker-${ each.index }
each: 2
needs:
  - ${ process.migrate.status.exit_code === 0 }
  - ${ process.redis.status.healthy }
spec:
  cmd: python3 worker.py
  env: ["${ vars.postgres }", "${ vars.redis }"]
  restart: always
  watch: {include: [worker.py, clients.py]}
  health: {log: waiting for jobs}
