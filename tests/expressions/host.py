"""A small scope that behaves as a workspace's does."""

from runy.expressions import Absent, ExpressionError, Lookup, Unavailable, parse_expression

VARS = {
    "a": 7,
    "name": "Web Ünï 😀",
    "list": [3, 1, 2],
    "words": ["pear", "", "Apple", "10", "9"],
    "nested": [[1, 2], [3, [4, None]], []],
    "db": {"host": "localhost", "port": 5432, "10": True, "2": None},
}


class Fields(Lookup):
    def __init__(self, **fields):
        self.fields = fields

    def keys(self):
        return list(self.fields)

    def get(self, key):
        if key not in self.fields:
            raise ExpressionError(f"unknown {key}")
        if isinstance(self.fields[key], Unavailable):
            raise Unavailable(*self.fields[key].wants)
        return self.fields[key]


class Environment(Fields):
    def get(self, key):
        return self.fields.get(key, Absent(False, ExpressionError(f"env.{key} is not set")))


class Status(Fields):
    nulls_are_data = True


def unpublished(name):
    return Fields(status=Unavailable(name))


def null_field(name):
    return Absent(True, Unavailable(name, null=True))


SCOPE = Fields(
    vars=VARS,
    env=Environment(HOME="/home/me"),
    port=Fields(web=Fields(status=Fields(value=3010)), a=unpublished("a"), b=unpublished("b")),
    process=Fields(
        job=Fields(status=Status(pid=null_field("job"), state="idle")),
        other=Fields(spec=Fields(pid=null_field("job")), status=Status(pid=null_field("other"))),
    ),
)


def value_of(expression, scope=SCOPE):
    return parse_expression(expression).render(scope)
