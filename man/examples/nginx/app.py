"""Answers every request with this replica's name."""

import sys
from wsgiref.simple_server import make_server

name, port = sys.argv[1:]


def app(environ, respond):
    respond("200 OK", [("Content-Type", "text/plain")])
    return [f"{name}\n".encode()]


make_server("127.0.0.1", int(port), app).serve_forever()
