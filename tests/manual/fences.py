"""The code blocks of the manual, so that tests run them as they stand."""

import re

from runy.manual.pages import topics


def fences(markdown, language=r"\w*"):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", markdown, re.MULTILINE | re.DOTALL)
    return [code for marked, code in found if re.fullmatch(language, marked)]


def section(topic, heading):
    """The code blocks under one heading."""
    _, found, rest = topics()[topic].markdown.partition(f"\n## {heading}\n")
    assert found
    return fences(rest.partition("\n## ")[0])
