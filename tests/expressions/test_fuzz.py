"""Whatever the text, only a value or a located message comes out. RUNY_FUZZ_SECONDS makes the run longer."""

import json
import os
import time

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from runy.expressions import ExpressionError, Unavailable, parse_expression, parse_template
from tests.expressions.generator import generate
from tests.expressions.host import SCOPE

SECONDS = float(os.environ.get("RUNY_FUZZ_SECONDS", "0"))
WORDS = r"""${ $${ } { ( ) [ ] ' " ` \ \u{ \x . ?. ... , : ? ?? && => - + ! / # << <<E $( $(( 0 1e999 0x _ x
    x=>x env env.UNSET process.job.status process.job.status.pid port.a.status port.my-x ns.a.port. vars
    Math Math.max String JSON.parse .map( .repeat(1e6) .length typeof 😀"""
FRAGMENTS = st.sampled_from([*WORDS.split(), " ", "\n", "\0", "\ud800"]) | st.text(max_size=3)


@st.composite
def damaged_expressions(draw):
    text = generate(draw(st.randoms(use_true_random=True)), depth=2)
    for word in draw(
        st.lists(st.sampled_from(["env.UNSET", "process.job.status.pid", "env", "String"]), max_size=2)
    ):
        text = text.replace(
            draw(st.sampled_from(["vars.a", "(null)", "('a')", "(1)", "vars.list"])), f"({word})"
        )
    for fragment in draw(st.lists(FRAGMENTS, max_size=2)):
        cut = draw(st.integers(0, len(text)))
        text = text[:cut] + fragment + text[cut + draw(st.integers(0, 3)) :]
    return text


def check(parse, text):
    try:
        template = parse(text)
        assert all(0 <= reference.offset < len(text) for reference in template.references)
        template.truthy(SCOPE)
        json.dumps(template.render(SCOPE), allow_nan=False, ensure_ascii=False).encode()
    except ExpressionError as error:
        assert str(error).isprintable() and 0 <= error.offset <= len(text)
    except Unavailable as wait:
        assert wait.wants


def fuzz(number):
    @seed(number)
    @settings(max_examples=300, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(FRAGMENTS).map("".join), damaged_expressions())
    def run(noise, expression):
        for text in (noise, expression):
            check(parse_expression, text)
            check(parse_template, f"a ${{ {text} }}")
        check(lambda line: parse_template(line, shell=True), f"{noise}${{ {expression} }}{noise}${{ 'a b' }}")

    run()


@pytest.mark.timeout(SECONDS + 120)
def test_any_text_gives_a_value_or_a_located_message():
    end = time.monotonic() + SECONDS
    number = 0
    while not number or time.monotonic() < end:
        fuzz(number)
        number += 1
