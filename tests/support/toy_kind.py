"""A whole kind in one file: empty files named `*.toy` in the home folder. docs/architecture.md walks through it.

As a script, it registers the kind and then runs one of Sweepkit's: toy_kind.py PYTHON SCRIPT ARGUMENTS...
"""

import os
import runpy
import sys
from dataclasses import dataclass
from typing import NamedTuple

if __name__ == "__main__":
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../../scripts"))

from sweepkit import kinds
from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.codec import absolute_path
from sweepkit.core.footprint import Footprint
from sweepkit.core.kind import Kind
from sweepkit.core.scans import MACHINE, Found, Scan
from sweepkit.core.steps import Trash
from sweepkit.core.verdicts import BLOCKED, SAFE, Finding, judged
from sweepkit.core.view import Evidence, View
from sweepkit.host import fs
from sweepkit.host.paths import home


class ToyFacts(NamedTuple):
    path: str
    length: int


@dataclass(frozen=True)
class ToyData:
    path: str = absolute_path()


def find():
    return sorted(fs.matching(home(), "*.toy"))


def observe(path):
    return ToyFacts(path, fs.status(path).st_size)


class ToyKind(Kind):
    name = noun = "toy"
    plural = "toys"
    data_type = ToyData

    def scans(self, scope):
        return [Scan(MACHINE, "toys", self.scan)]

    def scan(self, tables):
        return Found([self.item(observe(path)) for path in find()])

    def judge(self, facts):
        if facts.length:
            finding = Finding(BLOCKED, "full", "it holds something")
        else:
            finding = Finding(SAFE, "empty", "it is empty")
        return judged([facts.path], [finding], ToyData(facts.path))

    def label(self, data):
        return data.path

    def footprint(self, data):
        return Footprint()

    def steps(self, item):
        return [Trash.whole(item.data.path, "put the toy away")]

    def view(self, item, plan):
        name = os.path.basename(item.data.path)
        return View(name, "Tidy", "It goes in the toy box.", evidence=[Evidence("Found at", [item.data.path])])

    def cleaner(self, setting):
        return ToyCleaner(setting)


class ToyCleaner(Cleaner):
    def observe(self, shown):
        if not fs.is_present(shown.data.path):
            return None
        if shown.data.path not in find():
            raise NotOffered("it is not a toy")
        return observe(shown.data.path)


if __name__ == "__main__":
    import toy_kind  # a sweep pickles its items, so their classes need a module that is not __main__

    kinds.register(toy_kind.ToyKind())
    sys.argv = sys.argv[2:]
    runpy.run_path(sys.argv[0], run_name="__main__")
