"""Generated expressions give the same results in runy and in node."""

import json
import math
import random
import shutil
import struct
import subprocess

import pytest

from runy.expressions import Absent, ExpressionError, to_text
from runy.expressions.limits import Budget
from runy.expressions.members import entries_of
from runy.expressions.parser import parse
from tests.expressions.generator import generate
from tests.expressions.host import SCOPE, VARS, value_of

PROGRAM = """
const {vars, expressions} = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const shape = v =>
  v === undefined ? ['undefined'] :
  typeof v === 'number' ? ['number', Object.is(v, -0) ? '-0' : String(v)] :
  Array.isArray(v) ? ['array', v.map(shape)] :
  v && typeof v === 'object' ? ['object', Object.entries(v).map(([k, x]) => [k, shape(x)])] : v;
console.log(JSON.stringify(expressions.map(text => {
  const run = new Function('vars', `'use strict'; return ${text}`);
  try { return shape(run(vars)); } catch { return ['throws']; }
})));
"""


def in_node(expressions):
    if not shutil.which("node"):
        pytest.skip("node isn't installed")
    request = json.dumps({"vars": VARS, "expressions": expressions}).encode()
    answer = subprocess.run(["node", "-e", PROGRAM], input=request, stdout=subprocess.PIPE, check=True)
    return json.loads(answer.stdout)


def shape(value):
    if isinstance(value, Absent):
        return None if value.null else ["undefined"]
    if isinstance(value, list):
        return ["array", [shape(item) for item in value]]
    if isinstance(value, dict):
        return ["object", [[key, shape(item)] for key, item in entries_of(value, Budget())]]
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return ["number", "-0" if value == 0 and math.copysign(1, value) < 0 else to_text(value)]
    return value


def inside_runy(text):
    """The value before the check on arrival, which refuses much that JavaScript allows."""
    node, _, _ = parse(text, 0, "")
    try:
        return shape(node.run(SCOPE, Budget()))
    except ExpressionError:
        return ["throws"]


def differences(expressions):
    results = zip(expressions, map(inside_runy, expressions), in_node(expressions), strict=True)
    return sorted((row for row in results if row[1] != row[2]), key=lambda row: len(row[0]))


def test_generated_expressions_have_the_values_that_node_gives():
    source = random.Random(1)
    assert differences([generate(source, depth=1 + index % 3) for index in range(8000)])[:5] == []


def test_numbers_are_written_as_node_writes_them():
    source = random.Random(2)
    numbers = [struct.unpack("d", source.randbytes(8))[0] for _ in range(500)]
    numbers += [
        round(source.uniform(-9, 9), source.randrange(17)) * 10.0**power for power in range(-12, 25)
    ] * 2
    numbers += [eighths / 8 for eighths in range(-20, 20)]
    texts = [f"[String({n!r}), ({n!r}).toFixed({source.randrange(4)})]" for n in numbers if math.isfinite(n)]
    assert differences(texts)[:5] == []


def test_no_text_made_from_a_missing_value_arrives():
    source = random.Random(3)
    for _ in range(2000):
        text = generate(source, "s", depth=2)
        try:
            result = json.dumps(value_of(text))
        except ExpressionError:
            continue
        assert "undefined" not in result and "[object" not in result, text
