"""JavaScript counts UTF-16 units where Python counts characters; this converts between the two views."""

import re

from runy.expressions.limits import Budget


def to_units(text: str, budget: Budget) -> str:
    """The text with one Python character for each UTF-16 unit."""
    if text.isascii():
        return text
    budget.read(len(text))

    def split(found: re.Match[str]) -> str:
        budget.spend(2)
        high, low = divmod(ord(found[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return re.sub("[\U00010000-\U0010ffff]", split, text)


def from_units(text: str, budget: Budget) -> str:
    """The text with each surrogate pair as one character, which is how values hold it."""
    surrogates = 0 if text.isascii() else len(text) - len(text.encode("utf-8", "ignore").decode())
    if not surrogates:
        return text
    # The codec calls its error handler for each one, which is slow.
    budget.spend(surrogates)
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
