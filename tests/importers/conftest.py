import textwrap
from typing import NamedTuple

import pytest
import yaml

from runy.documents.loader import Loader
from runy.importers import convert


class Imported(NamedTuple):
    text: str
    notes: list[str]
    documents: dict[str, dict]

    def spec(self, name, kind="process"):
        return self.documents[f"{kind}/{name}"].get("spec", {})

    def needs(self, name):
        return self.documents[f"process/{name}"].get("needs", [])

    def noted(self, start, words=""):
        return any(note.startswith(start) and words in note for note in self.notes)


@pytest.fixture
def imported(tmp_path, monkeypatch):
    """Converts a file, and fails the test unless runy loads the result."""
    monkeypatch.chdir(tmp_path)

    def run(name, content, dotenv=None):
        data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
        (tmp_path / name).write_bytes(data)
        if dotenv is not None:
            (tmp_path / ".env").write_text(dotenv)
        text, notes = convert(name)
        (tmp_path / "runy.yaml").write_text(text, encoding="utf-8")
        assert not Loader(str(tmp_path)).load().diagnostics, text
        documents = {f"{each['kind']}/{each['name']}": each for each in yaml.safe_load_all(text)}
        return Imported(text, notes, documents)

    return run


@pytest.fixture
def compose(imported):
    return lambda content, dotenv=None: imported("pc.yaml", content, dotenv)


@pytest.fixture
def one(compose):
    """Converts a process-compose file whose only process, `app`, has these keys."""

    def run(command="serve", *, top=None, dotenv=None, **keys):
        project = {"processes": {"app": {"command": command, **keys}}, **(top or {})}
        return compose(yaml.safe_dump(project, sort_keys=False), dotenv)

    return run
