"""The pages agree with the code, with each other and with `man`."""

import re
import subprocess
from pathlib import Path

import pytest

from runy import KINDS
from runy.cli.dispatch import command_names
from runy.manual.pages import Page, all_pages, topics
from runy.manual.roff import man_files
from runy.manual.text import text_of
from tests.harness import REPOSITORY
from tests.manual.fences import fences
from tests.manual.generate import regenerated

PAGES = all_pages()


def test_the_generated_parts_are_up_to_date():
    for page in PAGES:
        assert page.markdown == regenerated(page.markdown), "run: python -m tests.manual.generate"


def test_each_page_opens_with_its_name_a_summary_and_a_section():
    assert len(PAGES) == len(list((REPOSITORY / "man").glob("*.md")))
    for page in PAGES:
        assert re.match(rf"# {page.name}\({page.section}\)\n\n.+\n\n## ", page.markdown), page.path


def test_each_command_and_kind_is_on_exactly_one_page_with_its_reference():
    names = [name for page in PAGES for name in page.names]
    assert len(names) == len(set(names))
    pages = topics()
    for command in command_names():
        assert f"<!-- generated: command {command} -->" in pages[command].markdown, command
    for kind in KINDS:
        for part in ("spec", "status"):
            assert f"<!-- generated: keys {kind} {part} -->" in pages[kind].markdown


def test_links_and_the_names_of_pages_and_source_files_lead_somewhere():
    sections = {name: page for page in PAGES for name in page.names}
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.markdown, flags=re.DOTALL)
        for target in re.findall(r"\]\((?!\w+://)([^)#]+)", prose):
            assert (Path(page.path).parent / target).exists(), page.path
        for name, number, target in re.findall(r"(runy[a-z-]*)\((\d)\)(?:\]\(([^)#]+))?", prose):
            assert sections[name].section == number, page.path
            assert target in ("", Path(sections[name].path).name), page.path
        for path in re.findall(r"`((?:runy|tests|schemas|man)/(?!data/)[a-z_/.]*)`", page.markdown):
            assert (REPOSITORY / path).exists(), page.path


def test_each_topic_that_a_message_or_a_page_points_to_exists():
    sources = [*(REPOSITORY / "runy").rglob("*.py"), *(page.path for page in PAGES)]
    named = {
        topic for file in sources for topic in re.findall(r"`runy help ([a-z-]+)`", Path(file).read_text())
    }
    assert {"resources"} <= named <= topics().keys()


def whole_examples():
    for page in PAGES:
        for code in fences(page.markdown, "yaml"):
            if re.search(r"^kind:|^# runy\.workspace\.yaml", code, re.MULTILINE):
                yield pytest.param(code, id=page.name)


@pytest.mark.parametrize("example", list(whole_examples()))
def test_an_example_passes_runy_check(workspace, example):
    if example.startswith("# runy.workspace.yaml"):
        workspace.write(example, "runy.workspace.yaml").write("kind: port\nname: pg", "db.runy.yaml")
        example = 'kind: process\nname: a\nspec: {cmd: a, env: ["${ vars.backend }", {DEBUG: 1}]}'
        workspace.write(example, "apps/web/a.runy.yaml")
    else:
        workspace.write(example)
    workspace.runy("check")


def test_mandoc_finds_nothing_to_say_about_any_page(program, tmp_path):
    for page in PAGES:
        (tmp_path / page.name).write_text(next(iter(man_files(page, "2020-01-01").values())))
    linted = subprocess.run([program("mandoc"), "-T", "lint", *tmp_path.iterdir()], capture_output=True)
    assert (linted.stdout + linted.stderr).decode() == ""


AWKWARD = r"""# runy-odd(7)

A summary.

## Odd text

.dot first, `a\nb`, **it's** "so" ~^ … and [a link](https://example.org/x).

```
.SH not a heading
'quote --flag \fB

end
```

1. one
   - inner
2. two

| key | meaning |
|---|---|
| `.hidden` | a \| b |
"""


def test_roff_and_text_show_the_same_words_whatever_they_hold(program, tmp_path):
    (tmp_path / "runy-odd.7.md").write_text(AWKWARD)
    page = Page(str(tmp_path / "runy-odd.7.md"))
    roff = man_files(page, "2020-01-01")["man7/runy-odd.7"]
    shown = subprocess.check_output([program("mandoc"), "-T", "utf8"], input=roff.encode()).decode()
    body = re.sub(".\b", "", shown).strip().splitlines()[1:-1]
    words = (
        r"""NAME runy-odd - A summary ODD TEXT .dot first, a\nb, it's "so" ~^ … and a link"""
        r" <https://example.org/x>. .SH not a heading 'quote --flag \fB end"
        " 1. one • inner 2. two .hidden a | b"
    )
    assert " ".join(" ".join(body).split()) == words
    assert " ".join(text_of(page, 40, styled=False).replace("`", "").split()) == words
