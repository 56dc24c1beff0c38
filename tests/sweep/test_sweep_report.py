import errno
import sys

import pytest

from support.commands import sweepkit
from support.notes import OPEN
from support.project import Project, write
from sweepkit.sweep.discovery import why_unreadable

# The hook is inherited by the forks in which the scans run.
_REPORT_JOURNAL_READS = """
import os, runpy, sys

def hook(event, details):
    if event == "open" and str(details[0]).endswith("journal.jsonl"):
        os.write(2, b"journal read\\n")

sys.addaudithook(hook)
sys.argv = sys.argv[2:]
sys.path.insert(0, os.path.dirname(sys.argv[0]))
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def test_each_failed_scan_is_counted_and_has_a_row(machine, home):
    write(home, {"code/broken/.git/HEAD": "nonsense"})
    report = machine.sweepkit("sweep", "--under", home / "code", "--offline")
    assert report.summary["failed"] == 2
    assert "but 2 scans failed" in report.out.splitlines()[0]
    assert [line.split()[1] for line in report.out.splitlines() if line.startswith("  ~/code")] == [
        "notes:",
        "worktrees:",
    ]


@pytest.mark.parametrize(
    ("closed", "under", "named"),
    [
        ("code/private", "code", "code/private"),
        ("code/private", "code/private/app", "code/private/app"),
        ("code/private/app/.git", "code", "code/private/app"),
    ],
)
def test_discovery_says_what_it_could_not_read(machine, home, closed, under, named):
    Project.local(home / "code/private/app")
    (home / closed).chmod(0)
    try:
        plan = machine.sweepkit("sweep", "--under", home / under, "--under", home / under, "--offline", "--json").json
    finally:
        (home / closed).chmod(0o700)
    assert [(each["path"], each["scan"]) for each in plan["failures"]] == [(str(home / named), "discovery")]
    assert "Permission denied" in plan["failures"][0]["error"]


def test_a_refusal_by_the_privacy_settings_names_them(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert "Privacy & Security" in why_unreadable(OSError(errno.EPERM, "Operation not permitted"))
    assert "Privacy & Security" not in why_unreadable(OSError(errno.EACCES, "Permission denied"))


def test_a_stray_folder_that_waits_is_not_called_a_worktree(project, machine):
    write(project.root, {".claude/worktrees/lost/plan.md": OPEN})
    report = machine.sweepkit("sweep", "--repo", project.root, "--offline")
    assert "Waiting for a decision on a note inside: 1 stray folder." in report.out


def test_the_stored_runs_are_read_once_for_all_repositories(project, machine, home):
    Project.local(home / "code/other")
    project.landed_branch("fix")
    project.scan().apply()
    counting = [*machine.prefix, sys.executable, "-c", _REPORT_JOURNAL_READS]
    report = sweepkit("sweep", "--under", home / "code", "--offline", prefix=counting)
    assert report.summary["repos"] == 2
    assert "trash holds" in report.out
    assert report.err.count("journal read") == 1
