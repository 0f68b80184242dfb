# Written once, and evaluated in each process that reads them.
vars:
  postgres:
    PGHOST: 127.0.0.1
    PGPORT: ${ port.postgres.status.value }
    PGUSER: postgres
  django:
    DJANGO_SETTINGS_MODULE: shop.settings
    PATH: ${ workspace.root }/.venv/bin:${ env.PATH }
    BROKER_URL: ${ port.redis.status.url }
    # Django allows the origin of Vite, and Vite calls Django. Both read ports, so this is no cycle.
    WEB_ORIGIN: ${ port.web.status.url }
