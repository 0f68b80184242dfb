"""Turns results into Markdown tables of medians, and into JSON with every sample."""

import dataclasses
import json
import os
import platform
import re
from collections import defaultdict
from pathlib import Path

from tests.bench.results import Key
from tests.bench.targets import BEST_PEER, MEMORY_GROWTH, ROWS
from tests.bench.tools.runy import Runy

ABSENT = "-"
TIMES = "\N{MULTIPLICATION SIGN}"


def number(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"


def table(header, lines):
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


def cell(results, key, unit):
    if key in results.failures:
        return "failed"
    if (median := results.median(key)) is None:
        return ABSENT
    taken = len(results.samples[key])
    cut_short = unit in ("ms", "MB/s") and taken < results.plan.repeats
    return number(median) + (f" (n={taken})" if cut_short else "")


def judgement(row, size, figures):
    """The cells that give runy's ratio to the best peer, its target, and whether it met that."""
    own = next((figure for tool, figure in figures.items() if tool is Runy), None)
    peers = {tool.name: figure for tool, figure in figures.items() if tool.is_peer and figure is not None}
    peers[BEST_PEER] = (max if row.more_is_better else min)(peers.values(), default=None)

    def ratio(peer):
        return own / peers[peer] if own is not None and peers.get(peer) else None

    def ratio_text(peer):
        return ABSENT if ratio(peer) is None else f"{ratio(peer):.3f}{TIMES}"

    if not (target := row.target(size)):
        return [ratio_text(BEST_PEER), ABSENT, ABSENT]
    value = ratio(target.peer) if target.peer else own
    verdict = ABSENT if value is None else "met" if row.meets(value, target.limit) else "**missed**"
    measure = f"{TIMES} {target.peer}" if target.peer else f" {row.unit}"
    if value is not None and target.peer not in (None, BEST_PEER):
        verdict += f" ({ratio_text(target.peer)})"
    return [ratio_text(BEST_PEER), f"{'≥' if row.more_is_better else '≤'} {target.limit:g}{measure}", verdict]


def memory_growth_line(results, tools, smallest, largest):
    figures = {}
    for tool in tools:
        low, high = (results.median(Key("memory", tool.name, size)) for size in (smallest, largest))
        figures[tool] = None if None in (low, high) else (high - low) / (largest - smallest)
    cells = [ABSENT if figure is None else number(figure) for figure in figures.values()]
    title = f"{MEMORY_GROWTH.title} ({MEMORY_GROWTH.unit})"
    return [title, f"{smallest:,} to {largest:,}", *cells, *judgement(MEMORY_GROWTH, None, figures)]


def comparison_tables(results, tools):
    lines = []
    for name, row in ROWS.items():
        sizes = list(dict.fromkeys(key.size for key in results.finished if key.row == name))
        for size in sizes:
            keys = {tool: Key(name, tool.name, size) for tool in tools}
            cells = [cell(results, key, row.unit) for key in keys.values()]
            verdict = judgement(row, size, {tool: results.median(key) for tool, key in keys.items()})
            lines.append([f"{row.title} ({row.unit})", f"{size:,}" if size else ABSENT, *cells, *verdict])
        if name == "memory" and len(sizes) > 1:
            lines.append(memory_growth_line(results, tools, sizes[0], sizes[-1]))
    header = ["what", "processes", *(tool.title for tool in tools), "runy / best peer", "target", "verdict"]
    return [table(header, lines)]


def wide_tables(results, rows):
    """A table for each subject, with a column for each size."""
    keys_by_subject = defaultdict(list)
    for key in results.finished:
        keys_by_subject[key.subject].append(key)
    tables = []
    for subject, keys in keys_by_subject.items():
        sizes = list(dict.fromkeys(key.size for key in keys))
        lines = [
            [f"{row.title} ({row.unit})", *(cell(results, Key(name, subject, n), row.unit) for n in sizes)]
            for name, row in rows.items()
            if any(key.row == name for key in keys)
        ]
        tables.append(table([subject, *(f"{size:,}" if size else "median" for size in sizes)], lines))
    return tables


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"Linux {platform.release()}, Python {platform.python_version()}"
    )


def page(tables, results, versions, skipped):
    plan = results.plan
    method = (
        f"Medians of {plan.repeats} samples, or of n where {plan.budget} s ran out. Memory and CPU are one "
        f"reading, after and over {plan.idle} s of idling. Seed {plan.seed}; {machine()}."
    )
    notes = [
        f"- **{f'{tool.title} {version}'.strip()}**: {tool.notes()}" for tool, version in versions.items()
    ]
    notes += [f"- **{tool.title}** was skipped: {', '.join(tool.missing())} not on PATH." for tool in skipped]
    rows_by_failure = defaultdict(list)
    for key, reason in results.failures.items():
        rows_by_failure[key.subject, reason].append(key.label)
    notes += [
        f"- **Failed**, {subject} ({', '.join(rows)}): {reason}"
        for (subject, reason), rows in rows_by_failure.items()
    ]
    return "\n\n".join([*tables, method, "\n".join(notes)])


def as_json(results, versions):
    figures = [
        key._asdict()
        | {
            "median": results.median(key),
            "samples": results.samples[key],
            "failure": results.failures.get(key),
        }
        for key in results.finished
    ]
    tools = {tool.name: {"version": version, "notes": tool.notes()} for tool, version in versions.items()}
    run = {"machine": machine(), "plan": dataclasses.asdict(results.plan), "tools": tools, "figures": figures}
    return json.dumps(run, indent=2) + "\n"
