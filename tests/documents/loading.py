"""Loads one text as a workspace's only file."""

import tempfile
from pathlib import Path

from runy.documents.loader import Loader


def load_text(text, file="runy.yaml"):
    with tempfile.TemporaryDirectory() as root:
        Path(root, file).write_bytes(text.encode(errors="surrogatepass"))
        loaded = Loader(root).load()
    return loaded.documents, [diagnostic for _, diagnostic in loaded.diagnostics]
