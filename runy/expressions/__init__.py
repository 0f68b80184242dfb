"""The `${ … }` language: text to tree to value, with JavaScript's results and no side effect."""

from runy.expressions.errors import ExpressionError, Unavailable
from runy.expressions.numerals import to_text
from runy.expressions.template import Reference, Template, has_expression, parse_expression, parse_template
from runy.expressions.values import Absent, Lookup, Value

__all__ = [
    "Absent",
    "ExpressionError",
    "Lookup",
    "Reference",
    "Template",
    "Unavailable",
    "Value",
    "has_expression",
    "parse_expression",
    "parse_template",
    "to_text",
]
