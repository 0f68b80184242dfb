"""Where a `tcp` or `http` health check connects to."""


class Endpoint:
    """Not a NamedTuple, which would be the only thing that makes a keeper load `typing`."""

    def __init__(self, host: str, port: int, scheme: str = "tcp", path: str = "", login: str = "") -> None:
        self.host = host
        self.port = port
        self.scheme = scheme
        self.path = path
        self.login = login


def parse_endpoint(kind: str, target: str) -> Endpoint:
    """Raises ValueError, with the end of a sentence about the check."""
    if kind == "tcp":
        host, _, port = target.rpartition(":")
        if not port.isdecimal() or not 0 < int(port) < 65536:
            raise ValueError("must be PORT or HOST:PORT")
        return Endpoint(host.strip("[]") or "localhost", int(port))
    from urllib.parse import quote, unquote, urlsplit

    try:
        url = urlsplit(target if "://" in target else f"http://{target}")
        number = url.port or {"http": 80, "https": 443}[url.scheme]
    except (ValueError, KeyError):
        url = None
    if url is None or url.scheme not in ("http", "https") or not url.hostname or url.hostname.isdecimal():
        raise ValueError("must be a URL such as http://localhost:3000/health")
    path = quote(f"{url.path or '/'}?{url.query}".removesuffix("?"), safe="%/?&=:@!$'*+(),;~")
    login = unquote(f"{url.username}:{url.password or ''}") if url.username else ""
    return Endpoint(url.hostname, number, url.scheme, path, login)
