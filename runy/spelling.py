"""Suggests the nearest valid word for a misspelled one."""

from collections.abc import Iterable


def nearest(word: str, valid: Iterable[str]) -> str | None:
    """The valid word that `word` most likely stands for, if any is close."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in valid}
    close = get_close_matches(word.lower(), by_lower, n=1, cutoff=0.6)
    return by_lower[close[0]] if close else None


def did_you_mean(word: str, valid: Iterable[str], prefix: str = "") -> str:
    """The tail of a message, such as `; did you mean port.web?`, or nothing."""
    found = nearest(word, valid)
    return f"; did you mean {prefix}{found}?" if found else ""
