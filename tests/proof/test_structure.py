"""The stored formats, and the tests that the docs cite."""

import json
import re
import shutil

import pytest

from support.commands import sweepkit, undo
from support.tools import ROOT
from sweepkit.core import runs
from sweepkit.core.undo import reversers_of
from sweepkit.kinds import all_kinds
from sweepkit.kinds.notes.ledger import read_ledger
from sweepkit.kinds.processes.rules import load_rules
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import to_json


def test_each_promise_cites_a_test_that_exists():
    cited = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/safety.md").read_text()))
    sources = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert cited
    assert cited <= set(re.findall(r"def (test_\w+)", sources))


@pytest.fixture
def stored(home):
    """Version 1 of each format, moved into this home folder."""
    shutil.copytree(ROOT / "fixtures/v1", home / ".sweepkit")
    for path in (path for path in (home / ".sweepkit").rglob("*") if path.is_file()):
        path.write_text(path.read_text().replace("/home/dev", str(home)))
    return home / ".sweepkit"


def test_a_stored_plan_opens(stored):
    rows = len(json.loads((stored / "plan.json").read_text())["items"])
    assert sweepkit("build_page", "--in", stored / "plan.json", "--out", stored / "page").summary["rows"] == rows
    assert sweepkit("apply", "--plan", stored / "plan.json", expect=None).summary["selected"] == 9


def test_a_stored_run_opens_and_its_trash_comes_back(stored, home):
    entries = runs.load(None).entries
    assert len(entries) > 10
    assert {record.type for entry in entries for record in entry.records} <= set(reversers_of(all_kinds()))
    undo("--only", next(entry.item_id for entry in entries if entry.kind == "stray-dir"))
    assert (home / ".codex/worktrees/7f3a/prototype/TODO.md").read_text() == "# To do\n"


def test_a_stored_ledger_registry_and_rules_file_open_whole(stored):
    (stored / ".loose-ends").mkdir()
    shutil.copy(stored / "ledger.json", stored / ".loose-ends")
    assert list(read_ledger(str(stored)).values()) == json.loads((stored / "ledger.json").read_text())["entries"]
    slots = Registry(str(stored)).read().slots.values()
    assert list(map(to_json, slots)) == json.loads((stored / "pool.json").read_text())["slots"] != []
    assert load_rules()[-1].category == "indexer"
