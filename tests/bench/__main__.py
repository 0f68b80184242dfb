"""The benchmark's command line: what to measure, how often, and where the results go."""

import argparse
import sys
from pathlib import Path

from tests.bench import comparison, network, report, shapes, targets, wide
from tests.bench.results import Plan, Results
from tests.bench.tools import TOOLS
from tests.bench.tools.runy import Runy
from tests.bench.warden import guarded


def add_selection(parser, flag, names):
    def selection(text):
        chosen = text.split(",")
        if unknown := [name for name in chosen if name not in names]:
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}; choose from {', '.join(names)}")
        return [name for name in names if name in chosen]

    parser.add_argument(flag, type=selection, default=list(names), help=f"some of: {', '.join(names)}")


def count(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def counts(text):
    return sorted({count(word) for word in text.split(",")})


def parse(arguments):
    is_wide = arguments[:1] == ["wide"]
    if is_wide:
        parser = argparse.ArgumentParser(prog="python -m tests.bench wide", description=wide.__doc__)
        parser.set_defaults(tools=[Runy.name])
        add_selection(parser, "--shapes", shapes.SHAPES)
        add_selection(parser, "--rows", wide.ROWS)
        sizes = "numbers of resources (10,1000,10000)"
    else:
        parser = argparse.ArgumentParser(
            prog="python -m tests.bench",
            description=comparison.__doc__,
            epilog="`python -m tests.bench wide` times runy alone on large workspaces.",
        )
        add_selection(parser, "--tools", TOOLS)
        add_selection(parser, "--rows", targets.ROWS)
        sizes = "numbers of processes (10,100, and 1000 for status)"
    parser.add_argument("--sizes", type=counts, help=sizes)
    parser.add_argument("--repeats", type=count, default=5 if is_wide else 7, help="samples (%(default)s)")
    parser.add_argument(
        "--budget", type=count, default=12, help="seconds after which a figure starts no new sample (12)"
    )
    parser.add_argument("--idle", type=count, default=10, help="seconds over which idle CPU is taken (10)")
    parser.add_argument("--seed", type=int, default=1, help="of the pauses between samples (1)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="keep the raw samples here")
    options = parser.parse_args(arguments[is_wide:])
    options.wide = is_wide
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: {options.json.parent} is not a folder")
    if is_wide and options.sizes and options.sizes[0] < shapes.SMALLEST:
        parser.error(f"--sizes: a workspace holds at least {shapes.SMALLEST} resources")
    return options


def measure(options, tools, warden):
    plan = Plan(options.rows, options.sizes, options.repeats, options.budget, options.idle, options.seed)
    results = Results(plan)
    if options.wide:
        wide.measure(options.shapes, results, warden)
        tables = report.wide_tables(results, wide.ROWS)
    else:
        comparison.measure(tools, results, warden)
        tables = report.comparison_tables(results, tools)
    versions = comparison.versions(tools, warden)
    skipped = [TOOLS[name] for name in options.tools if TOOLS[name] not in tools]
    print(report.page(tables, results, versions, skipped))
    if options.json:
        options.json.write_text(report.as_json(results, versions))
    return int(any(options.wide or key.subject == Runy.name for key in results.failures))


def main():
    options = parse(sys.argv[1:])
    tools = [TOOLS[name] for name in options.tools if not TOOLS[name].missing()]
    if not tools:
        sys.exit(f"nothing to measure: none of {', '.join(options.tools)} is on PATH")
    obstacle = network.isolate()
    if obstacle and tools != [Runy]:
        sys.exit(
            f"the peers run only in a network namespace, and none can be made: {obstacle}\n"
            "`--tools runy` runs without one"
        )
    sys.exit(guarded(lambda warden: measure(options, tools, warden)))


if __name__ == "__main__":
    main()
