"""Print the journals of processes, or the workspace's, merged by time.

A line marked `|` is the child's, and one marked `*` is runy's own note.
"""

from __future__ import annotations

import argparse
import re
import time

from runy.ansi import plain
from runy.cli.arguments import Call, Parser
from runy.cli.journals import Journals, Printer
from runy.control.board import Board
from runy.control.choosing import choose
from runy.durations import seconds
from runy.errors import UsageError
from runy.store.clock import moment_of, stamp
from runy.store.ids import kind_of, select
from runy.store.journal_reader import WORKSPACE, Line


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of lines")
    return int(text)


def _since(text: str) -> str:
    try:
        return stamp(max(0, time.time() - seconds(text)))
    except ValueError:
        pass
    try:
        today = time.strftime("%Y-%m-%dT") if re.fullmatch(r"\d\d:[\d:.]+", text) else ""
        return stamp(moment_of(today + text))
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither a duration such as 5m nor a time such as 14:30"
        ) from None


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from None


def arguments(parser: Parser) -> None:
    parser.add_ids("processes, or `workspace` (default: every process)")
    parser.add_argument("-f", "--follow", action="store_true", help="go on printing what is added")
    parser.add_argument("--tail", type=_count, metavar="N", help="only the last N lines")
    parser.add_argument(
        "--since", type=_since, metavar="WHEN", help="only since 5m ago, 14:30, or an ISO 8601 time"
    )
    parser.add_argument("--grep", type=_pattern, metavar="REGEX", help="only the lines that match")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--raw", action="store_true", help="only the child's text")
    form.add_argument("--json", action="store_true", help="a JSON object for each line")


def _journals(call: Call, board: Board) -> list[str]:
    patterns = [pattern for pattern in call.ids if pattern != WORKSPACE]
    try:
        ids = choose(board.record, patterns, call.namespace) if patterns or not call.ids else []
    except UsageError as unknown:
        # The journal of a process outlasts its document.
        try:
            ids = select(patterns, {*board.ids, *board.store.ids_with_folders()}, call.namespace)
        except UsageError:
            ids = []
        if not ids:
            raise unknown from None
    found = [WORKSPACE] * (WORKSPACE in call.ids) + [id for id in ids if kind_of(id) == "process"]
    if call.ids and not found:
        raise UsageError(f"only processes have journals; `runy logs workspace` has what was done to {ids[0]}")
    return found


def run(call: Call) -> int:
    board = Board(call.store(), follow=call.follow)

    def keep(line: Line) -> bool:
        return line.time >= (call.since or "") and (
            not call.grep or call.grep.search(plain(line.text)) is not None
        )

    filtered = bool(call.since or call.grep)
    raw = call.raw and call.ids != [WORKSPACE]
    printer = Printer("json" if call.json else "raw" if raw else "text", keep if filtered else None)
    journals = Journals(board.store, printer)
    lines = journals.include(_journals(call, board), None if call.grep else call.tail)
    if call.tail is not None:
        lines = list(filter(keep, lines))[-call.tail :] if call.tail else []
    printer.print(lines, final=not call.follow)

    def with_newcomers() -> bool:
        if board.refresh() is None:
            try:
                printer.print(journals.include(_journals(call, board), None))
            except UsageError:
                return True  # It may come back.
        return True

    if call.follow:
        journals.follow(with_newcomers)
    return 0
