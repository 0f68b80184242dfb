"""What a run is asked to measure, and the samples and failures that it gathers."""

import contextlib
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import psutil


class Failed(Exception):
    """A tool didn't do what a row asks of it."""


@dataclass(frozen=True)
class Plan:
    rows: list
    sizes: list | None
    repeats: int
    budget: int
    idle: int
    seed: int

    def wanted(self, *rows):
        return [row for row in rows if row in self.rows]

    def rounds(self):
        """Counts to `repeats`, but stops early for a tool so slow that it would hold up the run."""
        deadline = time.monotonic() + self.budget
        for number in range(self.repeats):
            yield number
            if time.monotonic() > deadline:
                return


class Key(NamedTuple):
    """Names a figure. The subject is a tool or a shape of workspace; the size is None where none applies."""

    row: str
    subject: str
    size: int | None

    @property
    def label(self):
        return f"{self.row} at {self.size:,}" if self.size else self.row


class Results:
    def __init__(self, plan):
        self.plan = plan
        self.samples = defaultdict(list)
        self.failures = {}
        self.finished = []

    def median(self, key):
        if key in self.failures or not self.samples.get(key):
            return None
        return statistics.median(self.samples[key])

    def sheet(self, subject, size=None):
        return Sheet(self, subject, size)


@dataclass(frozen=True)
class Sheet:
    """The part of the results for one subject at one size."""

    results: Results
    subject: str
    size: int | None

    @property
    def plan(self):
        return self.results.plan

    def add(self, row, value):
        if row in self.plan.rows:
            self.results.samples[Key(row, self.subject, self.size)].append(value)

    def repeat(self, row, take_sample):
        if row in self.plan.rows:
            with self.attempt(row):
                for _ in self.plan.rounds():
                    self.add(row, take_sample())

    @contextlib.contextmanager
    def attempt(self, *rows):
        """Charges a failure to those of `rows` that no inner attempt has finished, and lets the run go on."""
        failure = None
        try:
            yield
        except (Failed, OSError, psutil.Error) as error:
            failure = str(error)
        for row in self.plan.wanted(*rows):
            key = Key(row, self.subject, self.size)
            if key in self.results.finished:
                continue
            self.results.finished.append(key)
            if failure:
                self.results.failures[key] = failure
            outcome = f"failed: {failure}" if failure else f"{self.results.median(key):.5g}"
            print(f"{self.subject}, {key.label}: {outcome}", file=sys.stderr, flush=True)
