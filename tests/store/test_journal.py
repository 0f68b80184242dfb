"""The journal's writer and reader together, under any chunking and rotation."""

import os
import random
from pathlib import Path

import pytest

from runy.store.journal import JournalWriter
from runy.store.journal_reader import JournalReader
from runy.store.workspace import Store

ID = "default/process/web"
SEEDS = range(40)
WORDS = ["", "y", "é€😀", " | ", " * ", "\r", "\0", "\x1b[1m", "2027-01-02T13:55:17.123456Z * ", "x" * 40]


class Journal:
    def __init__(self, root, max_bytes):
        self.store = Store(str(root), str(root / "state/workspaces/one"))
        self.store.create()
        self.files = self.store.resource(ID)
        self.files.make_folder()
        self.writer = JournalWriter(self.files.journal)
        self.writer.limit(max_bytes)

    def reader(self):
        return JournalReader(self.store, ID)

    def texts(self, count=None):
        return [line.text for line in self.reader().last(count)]

    def size(self):
        return sum(path.stat().st_size for path in Path(self.files.folder).glob("journal*"))


@pytest.fixture
def journal(tmp_path):
    made = []
    yield lambda max_bytes=1 << 24: made.append(Journal(tmp_path, max_bytes)) or made[-1]
    for each in made:
        each.writer.close()


def some_lines(chance, count):
    return ["".join(chance.choices(WORDS, k=chance.randrange(4))) for _ in range(count)]


def chunks_of(lines, chance, longest):
    data = "".join(f"{line}\n" for line in lines).encode()
    while data:
        size = chance.randint(1, chance.choice((3, longest)))
        yield data[:size]
        data = data[size:]


def joined(pieces):
    assert not any(piece.is_note for piece in pieces)
    return "".join(piece.text + "\n" * piece.ended for piece in pieces)


@pytest.mark.parametrize("seed", SEEDS)
def test_what_is_kept_is_the_last_lines_whole_and_within_max_bytes(journal, seed):
    chance = random.Random(seed)
    max_bytes = chance.randrange(1400, 9000)
    it, lines = journal(max_bytes), some_lines(chance, 400)
    for chunk in chunks_of(lines, chance, chance.choice((10, 300, 20_000))):
        it.writer.output(chunk)
        assert it.size() <= max_bytes
        if chance.random() < 0.02:
            it.writer.close()  # As when a new keeper takes over.
    kept = it.texts()
    assert kept == lines[-len(kept) :]
    assert it.size() > max_bytes / 3


@pytest.mark.parametrize("seed", SEEDS)
def test_a_follower_that_keeps_up_gets_every_character_once(journal, seed):
    chance = random.Random(seed)
    it, lines = journal(chance.randrange(3000, 9000)), some_lines(chance, 300)
    reader = it.reader()
    pieces = reader.last()
    for chunk in chunks_of(lines, chance, 30):
        it.writer.output(chunk)
        pieces += reader.more()
    assert joined(pieces) == "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_follower_that_falls_behind_says_so_at_each_gap_and_repeats_nothing(journal, seed):
    chance = random.Random(seed)
    it = journal(chance.randrange(1000, 4000))
    reader, pieces = it.reader(), []
    it.writer.output(b"the same beginning for all of them 0\n")
    pieces += reader.last()
    number = 1
    while number < 1500:
        count = chance.choice((1, 10, 25, 200))
        it.writer.output(
            b"".join(b"the same beginning for all of them %d\n" % (number + n) for n in range(count))
        )
        number += count
        pieces += reader.more(limit=chance.choice((500, 1 << 20)))
    last, told = -1, False
    for piece in pieces:
        if not piece.is_note:
            found = int(piece.text.split()[-1])
            assert found > last if told else found == last + 1
            last = found
        told = piece.is_note and piece.text.startswith("skipped")
    assert last == number - 1


@pytest.mark.parametrize("seed", SEEDS)
def test_any_bytes_survive_the_smallest_journal(journal, seed):
    chance = random.Random(seed)
    it = journal(1)
    reader = it.reader()
    for _ in range(30):
        it.writer.output(chance.randbytes(chance.randint(1, 600)))
        if chance.random() < 0.2:
            it.writer.note("n" * chance.randint(1, 300))
        reader.more()
        assert it.size() <= 256
    it.writer.note("end")
    assert "".join(it.texts(2)).endswith("end")


@pytest.mark.parametrize("limit", [1, 7, 999, 5000])
def test_max_lines_is_exact(journal, limit):
    it, lines = journal(), [f"{number} " * 90 for number in range(3000)]
    it.files.write_memo({"max_lines": limit}, "journal")
    it.writer.output("".join(f"{line}\n" for line in lines).encode())
    it.writer.note("exited")
    assert [line.text for line in it.reader().last(notes=False)] == lines[-limit:]
    assert it.texts() == it.texts(10**6) == [*lines, "exited"][-limit:]


def test_a_very_long_line_is_cut_but_loses_nothing(journal):
    it = journal(4000)
    it.writer.output(b"x" * 3000 + b"\n")
    assert "".join(it.texts()) == "x" * 3000


def test_a_note_ends_an_unended_line(journal):
    it = journal()
    it.writer.output(b"prompt> ")
    it.writer.note("stopped")
    assert [(line.is_note, line.text) for line in it.reader().last()] == [
        (False, "prompt> "),
        (True, "stopped"),
    ]


def test_lowering_max_bytes_frees_the_disk_at_once(journal):
    it = journal()
    it.writer.output(b"".join(b"%d\n" % number for number in range(5000)))
    it.writer.limit(2000)
    assert it.size() <= 2000
    it.writer.output(b"5000\n")
    assert it.texts(3) == ["4998", "4999", "5000"]


def test_a_deleted_journal_is_begun_again(journal):
    it = journal()
    it.writer.output(b"old\n")
    os.unlink(it.files.journal)
    it.writer.repair()
    it.writer.output(b"new\n")
    assert it.texts() == ["new"]
