"""Turns each text file under src/ into a page under dist/."""

from html import escape
from pathlib import Path

Path("dist").mkdir(exist_ok=True)
for source in Path("src").glob("*.txt"):
    page = Path("dist", source.with_suffix(".html").name)
    page.write_text(f"<!doctype html><title>runy</title><pre>{escape(source.read_text())}</pre>\n")
    print("built", page)
