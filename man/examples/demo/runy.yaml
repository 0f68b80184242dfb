# A build step, a port and a web server. Save a file under src/, and the site is built again.
kind: port
name: web
spec:
  preferred: 3010
---
kind: process
name: build
spec:
  cmd: python3 build.py
  watch:
    include: ["src/**"]
---
kind: process
name: web
needs: ['${ process.build.status.exit_code === 0 }']
spec:
  cmd: python3 -m http.server --bind 127.0.0.1 --directory dist ${ port.web.status.value }
  restart: always
  health:
    tcp: ${ port.web.status.value }
