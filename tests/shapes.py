"""Checks a JSON value against one of the schemas in schemas/store/ or schemas/output/."""

import json
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from referencing import Registry, Resource

from tests.harness import REPOSITORY

SCHEMAS = REPOSITORY / "schemas"


@cache
def _registry():
    files = SCHEMAS.rglob("*.json")
    return Registry().with_resources(
        (file.as_uri(), Resource.from_contents(json.loads(file.read_text()))) for file in files
    )


@cache
def _validator(target):
    return Draft202012Validator({"$ref": f"{SCHEMAS.as_uri()}/{target}"}, registry=_registry())


def check(name, value, kind=None):
    """`name` is such as `store/render` or `output/ps`. With `store/status`, `kind` narrows it to one kind."""
    target = f"{kind}.json#/$defs/status" if kind and name == "store/status" else f"{name}.json"
    if problem := best_match(_validator(target).iter_errors(value)):
        raise AssertionError(f"not a {name} at {problem.json_path}: {problem.message}\n{value!r}")
