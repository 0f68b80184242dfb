"""What the store asks of its files is what the schemas and the types promise."""

import pytest

from runy import KINDS
from runy.documents.schema import status_fields
from runy.store import fields, records
from runy.store.files import has_fields
from runy.store.resource import FIRST_STATUS


@pytest.mark.parametrize("kind", KINDS)
def test_a_status_needs_the_fields_of_its_schema(kind):
    assert set(fields.STATUS[kind]) == set(status_fields(kind))


@pytest.mark.parametrize(
    ("required", "record"),
    [
        (fields.WORKSPACE, records.WorkspaceRecord),
        (fields.SNAPSHOT, records.Snapshot),
        (fields.RENDER, records.RenderRecord),
        (fields.SPEC, records.SpecRecord),
        (fields.APPLIED, records.Applied),
        (fields.DETAIL, records.Detail),
    ],
)
def test_a_record_needs_the_fields_of_its_type(required, record):
    assert set(required) == record.__required_keys__


@pytest.mark.parametrize("key", FIRST_STATUS)
def test_one_missing_or_wrong_field_spoils_a_record(key):
    required = fields.STATUS["process"]
    without = {name: value for name, value in FIRST_STATUS.items() if name != key}
    found = [has_fields(status, required) for status in (FIRST_STATUS, without, {**without, key: 0.5})]
    assert found == [True, False, False]
