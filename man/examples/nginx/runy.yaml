# nginx in front of the replicas that runy.workspace.yaml names. Add a name there, and it joins in.
#
#   runy up --wait
#   curl "$(runy get port.nginx.status.url)"     # a, then b, then c
#   runy down
kind: port
name: app-${ each.value }
each: ${ vars.replicas }
---
kind: process
name: app-${ each.value }
each: ${ vars.replicas }
spec:
  cmd: python3 app.py ${ each.value } ${ port["app-" + each.value].status.value }
  restart: always
  watch: {include: app.py}
  health:
    http: ${ port["app-" + each.value].status.url }
---
kind: port
name: nginx
spec: {preferred: 8030}
---
kind: folder
name: nginx
spec:
  path: .data
  files:
    .gitignore: "*\n"
    nginx.conf: |
      daemon off;
      pid nginx.pid;
      events {}
      http {
        access_log /dev/stdout;
        # By default these are where only root may write.
        client_body_temp_path body;
        proxy_temp_path proxy;
        fastcgi_temp_path fastcgi;
        uwsgi_temp_path uwsgi;
        scgi_temp_path scgi;
        upstream app {
          ${ vars.replicas.map(name => `server 127.0.0.1:${ port["app-" + name].status.value };`).join(" ") }
        }
        server {
          listen 127.0.0.1:${ port.nginx.status.value };
          location / {
            proxy_pass http://app;
            proxy_set_header Host $http_host;
          }
        }
      }
---
kind: process
name: nginx
needs: ${ vars.replicas.every(name => process["app-" + name].status.healthy) }
spec:
  cmd: nginx -e stderr -p . -c nginx.conf
  cwd: ${ folder.nginx.status.path }
  restart_on: ${ folder.nginx.status.digest }
  health: {tcp: "${ port.nginx.status.value }"}
