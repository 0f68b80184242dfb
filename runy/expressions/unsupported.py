"""Names the JavaScript and shell syntax that the language lacks, and says what to write in its place."""

import re

from runy.expressions.errors import ExpressionError, excerpt

_STATEMENTS = (
    "await break case catch class const continue debugger delete do else export extends finally for function "
    "if import in instanceof let new return super switch this throw try typeof var void while with yield"
)
KEYWORDS = frozenset(_STATEMENTS.split())
_ADVICE = {
    "=": "assignment (=) isn't supported; compare with ===",
    "**": "the operator ** isn't supported; use Math.pow",
    "++": "the operator ++ isn't supported; write + 1",
    "--": "the operator -- isn't supported; write - 1",
    "&": "the bitwise operator & isn't supported; did you mean &&?",
    "|": "the bitwise operator | isn't supported; did you mean ||?",
    "/": "regular expressions aren't supported; use includes, startsWith, split or replaceAll with a string",
    "=>": "an arrow function can only be the argument of a call, and its parameters are names or [a, b]",
    "`": "tagged template strings aren't supported; put an operator before the backtick",
    ";": "statements (;) aren't supported; write one expression",
    ",": "the comma operator and empty items aren't supported; remove the comma",
    "and": "'and' isn't an operator; did you mean &&?",
    "or": "'or' isn't an operator; did you mean ||?",
    "if": "'if' isn't supported; write test ? a : b",
    "in": "the operator 'in' isn't supported; use includes, on an array or on Object.keys(…)",
    "function": "'function' isn't supported; write an arrow function, as in x => x + 1",
    **dict.fromkeys(("//", "/*"), "comments aren't supported in an expression; use a YAML comment"),
    **{
        sign: f"the bitwise operator {sign} isn't supported; use arithmetic"
        for sign in ("^", "~", "<<", ">>")
    },
}
_SHELL_VARIABLE = (
    r"\$\{(?!(?:true|false|null|undefined|NaN|Infinity)\b)"
    r"([A-Za-z_]\w*)(?:\}|:?-([^}]*)|[:=+#%/^,]|\?(?!\.))"
)


def unexpected(token: str, wanted: str, offset: int) -> ExpressionError:
    if token in _ADVICE:
        return ExpressionError(_ADVICE[token], offset)
    if token in KEYWORDS:
        return ExpressionError(f"'{token}' isn't supported; `runy help expressions` lists what is", offset)
    if not token:
        return ExpressionError(f"the expression ends where {wanted} is expected; complete it", offset)
    hint = "; write $${ for a literal ${" if token in "#@*" else ""
    if token == ":":
        hint = '; a name that holds a colon goes in brackets, as in process["css:watch"]'
    return ExpressionError(f"expected {wanted}, not '{excerpt(token)}'{hint}", offset)


def refuse_shell_variable(text: str, offset: int) -> None:
    """Outside a shell line nothing would expand `${HOME}`, and as JavaScript it would only mislead."""
    found = re.compile(_SHELL_VARIABLE).match(text, offset)
    if not found:
        return
    name, default = excerpt(found[1]), found[2]
    fix = f"env.{name}" if default is None else f"env.{name} || {excerpt(default)!r}"
    written = excerpt(text[offset : text.find("}", offset) + 1 or None])
    raise ExpressionError(
        f"{written} is shell syntax, and no shell reads this; write ${{ {fix} }}, or $${{ for a literal ${{",
        offset,
    )
