# Written once, and evaluated in each process that reads them.
vars:
  postgres:
    PGHOST: 127.0.0.1
    PGPORT: ${ port.postgres.status.value }
    PGUSER: postgres
  redis:
    REDIS_PORT: ${ port.redis.status.value }
