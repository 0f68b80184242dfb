"""Takes jobs off the queue, and stores each one's input in capitals as its result."""

from clients import redis, sql

print("waiting for jobs")
while True:
    _, job = redis("blpop", "jobs", "0")
    sql("update jobs set result = upper(input) where id = :'job'", job=job)
    print("finished job", job)
