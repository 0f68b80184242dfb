"""The rows of the comparison, and the figure that runy is to reach in each."""

from dataclasses import dataclass
from typing import NamedTuple

from tests.bench.comparison import CHAIN_STEPS

BEST_PEER = "the best peer"
EVERY_SIZE = "every size"


class Target(NamedTuple):
    """A multiple of a peer's figure or, with no peer, a figure in the row's unit."""

    limit: float
    peer: str | None = BEST_PEER


@dataclass(frozen=True)
class Row:
    title: str
    unit: str
    targets: dict

    @property
    def more_is_better(self):
        return self.unit == "MB/s"

    def target(self, size):
        return self.targets.get(size) or self.targets.get(EVERY_SIZE)

    def meets(self, value, limit):
        return value >= limit if self.more_is_better else value <= limit


def timed(title, ratio):
    return Row(title, "ms", {EVERY_SIZE: Target(ratio)})


ROWS = {
    "status": timed("list status", 0.5),
    "restart": timed("restart command to new child", 0.5),
    "save": timed("resource file saved to new child", 0.33),
    "watch": timed("watched file saved to new child", 0.5),
    "kill": timed("child killed to new child", 0.75),
    "chain": timed(f"chain of {CHAIN_STEPS} steps, `up` to last step", 0.04),
    "chain-steps": timed(f"chain of {CHAIN_STEPS} steps, first step to last", 0.04),
    "up": timed("`up` on unchanged files, to last child", 0.7),
    "first-up": timed("the very first `up`, to last child", 1.25),
    "stop": Row("stop command to last child gone", "ms", {10: Target(0.5)}),
    "memory": Row("idle memory, PSS", "MB", {10: Target(1, "pm2"), 100: Target(1, "tilt")}),
    "cpu": Row("idle CPU", "% of a core", {100: Target(0.5, None)}),
    "output-tty": Row("output logged, runy on a terminal", "MB/s", {EVERY_SIZE: Target(0.8, "pm2")}),
    "output-pipe": Row("output logged, runy with `tty: false`", "MB/s", {EVERY_SIZE: Target(2, "pm2")}),
}
MEMORY_GROWTH = Row("idle memory for each further process", "MB", {EVERY_SIZE: Target(1.5, None)})
