"""One reading by ps and lsof serves several items, but not once a new process is running."""

import pytest

from support.tools import need, shim

NAMES = ("one", "two", "three", "four")


@pytest.fixture
def plan(project, machine, monkeypatch):
    need("ps", "lsof")
    for name in NAMES:
        project.landed_worktree(name)
    monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    return project.scan("--offline", prefix=machine.prefix)


def test_on_a_quiet_machine_lsof_is_not_run_for_each_worktree(plan, machine, home, monkeypatch):
    shim(monkeypatch, "lsof", f'echo run >>{home}/runs; exec "$REAL" "$@"')
    assert plan.apply(prefix=machine.prefix).summary["done"] == len(NAMES)
    assert len((home / "runs").read_text().split()) < len(NAMES)


def test_a_process_that_starts_during_one_removal_keeps_the_next_worktree(plan, machine, monkeypatch):
    following = plan.items[1]["path"]
    start = f"(cd {following}; exec sleep 60) </dev/null >/dev/null 2>&1 &"
    shim(monkeypatch, "git", f'case "$*" in *"worktree remove"*) {start} ;; esac; exec "$REAL" "$@"')
    ran = plan.apply(prefix=machine.prefix, expect=1)
    assert "in use by sleep" in ran.out
    assert ran.summary["skipped"] == 1
