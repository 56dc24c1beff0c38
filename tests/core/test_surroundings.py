"""Closed streams, read-only mounts, a late shell, and the drive's cache."""

import errno
import fcntl
import os
import subprocess

import pytest

from support.commands import sweepkit, undo
from support.project import write
from support.tools import need_to_run, shim
from sweepkit.core import runs


@pytest.fixture
def tree(project):
    path = project.landed_worktree("fix")
    write(path, {".env": "SECRET"})
    return path


@pytest.mark.parametrize("closed", [">&-", "<&- >&- 2>&-"])
def test_closed_streams_stop_nothing(project, tree, closed):
    prefix = ["sh", "-c", f'exec "$@" {closed}', "sh"]
    project.scan("--offline").apply(prefix=prefix)
    assert not tree.exists()
    undo(prefix=prefix)
    assert (tree / ".env").exists()
    assert undo("nope", prefix=prefix, expect=1).out == ""


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="it reads /proc")
def test_no_file_of_ours_takes_a_closed_streams_descriptor(project, tree, home, monkeypatch):
    plan = project.scan("--offline")
    shim(monkeypatch, "git", f'readlink /proc/$PPID/fd/[012] >>{home}/seen; exec "$REAL" "$@"')
    plan.apply(prefix=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh"])
    assert set((home / "seen").read_text().split()) == {os.devnull}


@pytest.mark.parametrize("closed", [".sweepkit", "code/app/.git/worktrees"])
def test_a_sandbox_is_named_before_the_first_change(project, tree, home, monkeypatch, closed):
    need_to_run("bwrap", "--dev-bind", "/", "/", "true")
    monkeypatch.setenv("SANDBOX_RUNTIME", "1")
    project.worktree("live")
    project.landed_branch("other")
    (home / ".sweepkit").mkdir()
    sandbox = {"prefix": ["bwrap", "--dev-bind", "/", "/", "--ro-bind", home / closed, home / closed]}
    words = ("nothing was changed", "Claude Code's sandbox", "outside")
    plan, before = project.scan("--offline"), project.state()
    assert "Claude Code's sandbox" in sweepkit("apply", "--plan", plan.path, expect=None, **sandbox).out
    assert plan.apply(expect=1, **sandbox).refused(*words)
    assert project.state() == before
    plan.apply()
    after = project.state()
    assert undo(expect=1, **sandbox).refused(*words)
    assert project.state() == after


def test_a_shell_that_entered_after_the_scan_is_warned_of(project, tree):
    plan = project.scan("--offline")
    with subprocess.Popen(["sh"], cwd=tree, stdin=subprocess.PIPE) as shell:
        assert f"(pid {shell.pid})" in sweepkit("apply", "--plan", plan.path).out
        (warning,) = plan.apply("--json").json["results"][0]["warnings"]
    assert "an idle shell" in warning


@pytest.mark.parametrize("is_refused", [False, True])
def test_the_journal_asks_macos_for_a_full_sync(monkeypatch, is_refused):
    calls = []

    def macos_fcntl(descriptor, command):
        calls.append(command)
        if is_refused:
            raise OSError(errno.ENOTSUP, "not supported")

    run = runs.start("test", "digest")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", macos_fcntl)
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("fsync"))
    run.begin("id", "kind", "label")
    assert calls == ([51, "fsync"] if is_refused else [51])
