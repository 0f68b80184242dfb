"""The numbers that a process gets where its spec gives none. The schemas state them for people."""

STOP_TIMEOUT = 10
CHECK = {"interval": 5, "timeout": 2, "retries": 3}
