"""POST queues its body as a job, and GET lists the jobs."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clients import redis, sql


class Jobs(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(sql("select coalesce(json_agg(jobs order by id), '[]') from jobs"))

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        job = sql("insert into jobs (input) values (:'body') returning id", body=body)
        redis("rpush", "jobs", job)
        self.answer(job)

    def answer(self, json):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(f"{json}\n".encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Jobs).serve_forever()
