import pytest
from hypothesis import given
from hypothesis import strategies as st

from runy.expressions import parse_template
from runy.importers.text import Expression, as_shell_line, as_value

awkward = st.lists(st.sampled_from(["$", "${", "}", " ", "a", ".", "[", "'", "\n"])).map("".join)


def rendered(text, shell=False):
    return parse_template(text, shell=shell).render(None)


@pytest.mark.parametrize(("write", "shell"), [(as_value, False), (as_shell_line, True)])
@given(text=awkward)
def test_any_text_reaches_the_process_as_it_was_written(write, shell, text):
    assert rendered(write([text]), shell) == text


@given(before=awkward, after=awkward)
def test_an_expression_stays_one_whatever_stands_around_it(before, after):
    assert rendered(as_value(["<", before, Expression("1 + 1"), after])) == f"<{before}2{after}"
