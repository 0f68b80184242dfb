"""Finds the data that comes with runy: inside the package in a wheel, beside it in a checkout."""

import os


def shipped(folder: str) -> str:
    """The path of `schemas` or `man`."""
    package = os.path.dirname(__file__)
    packed = os.path.join(package, "data", folder)
    return packed if os.path.isdir(packed) else os.path.join(os.path.dirname(package), folder)
