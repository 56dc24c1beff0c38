"""A sweep may take a proof from the one before it, but only for the same files, and apply never does."""

import json
import os
import time

import pytest

from support.commands import sweepkit
from support.idle import leave, sweep
from support.project import commit, files_in, write
from sweepkit.host import remembered_proofs
from sweepkit.host.build_output.proof import list_files

OUTPUT = "build-output"
PROVED = (["node_modules"], ["node_modules/a/mine.js"])


def install(path):
    write(path, {f"node_modules/a/{number}.js": "theirs" for number in range(250)})
    write(path, {"node_modules/a/package.json": "{}"})
    write(path, {"node_modules/.package-lock.json": json.dumps({"packages": {"node_modules/a": {}}})})
    installed_at = time.time()
    for file in (path / "node_modules").rglob("*"):
        os.utime(file, (installed_at, installed_at))


def edit_unseen(file):
    """Its size and its time of modification stay."""
    status = file.stat()
    time.sleep(0.02)  # the change time has a coarse clock
    file.write_text("edited")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def is_proved_anew(root, result=PROVED):
    calls = []
    files = {"node_modules": list_files(str(root / "node_modules"))[0]}
    assert remembered_proofs.recall_or_prove(str(root), files, lambda: calls.append(1) or result) == result
    return bool(calls)


@pytest.fixture
def memory(home):
    return home / ".sweepkit/remembered-proofs"


def only_file(memory):
    (file,) = memory.iterdir()
    return file


CHANGES = {
    "an edit that keeps the size and time": lambda app, _: edit_unseen(app / "node_modules/a/7.js"),
    "a new file": lambda app, _: write(app, {"node_modules/a/new.js": ""}),
    "a deletion": lambda app, _: (app / "node_modules/a/7.js").unlink(),
    "a renamed folder": lambda app, _: (app / "node_modules/a").rename(app / "node_modules/b"),
    "a day": lambda _, memory: os.utime(only_file(memory), (time.time() - 86401,) * 2),
    "a clock that was set back": lambda _, memory: os.utime(only_file(memory), (time.time() + 600,) * 2),
    "an emptied memory": lambda _, memory: only_file(memory).write_bytes(b""),
    "a memory cut short": lambda _, memory: only_file(memory).write_bytes(only_file(memory).read_bytes()[:-3]),
    "an edited memory": lambda _, m: only_file(m).write_bytes(only_file(m).read_bytes().replace(b"mine", b"else")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_proof_is_remembered_until_something_changes(home, memory, change):
    install(home / "app")
    assert is_proved_anew(home / "app")
    assert not is_proved_anew(home / "app")
    CHANGES[change](home / "app", memory)
    assert is_proved_anew(home / "app")
    assert not is_proved_anew(home / "app")


def test_a_memory_that_cannot_be_written_is_done_without(home):
    install(home / "app")
    write(home, {".sweepkit": "a file in the way"})
    assert is_proved_anew(home / "app")
    assert is_proved_anew(home / "app")
    remembered_proofs.forget_expired()
    remembered_proofs.forget_all()
    assert (home / ".sweepkit").read_text() == "a file in the way"


def test_an_expired_proof_is_deleted(home, memory):
    install(home / "app")
    is_proved_anew(home / "app")
    remembered_proofs.forget_expired()
    CHANGES["a day"](home, memory)
    remembered_proofs.forget_expired()
    assert not list(memory.iterdir())


@pytest.fixture
def idle(project, home):
    path = project.worktree("task", home / "code/task")
    commit(path)
    install(path)
    write(path, {"node_modules/mine.js": "mine"})
    leave(path)
    return path


def test_only_a_sweep_remembers_and_the_second_says_the_same(project, idle, home, memory):
    project.scan("--offline")
    sweepkit("scan", cwd=project.root)
    assert not (home / ".sweepkit").exists()
    first = sweep(project)
    assert (home / ".sweepkit").stat().st_mode & 0o077 == 0
    stored = files_in(home / ".sweepkit"), only_file(memory).stat().st_mtime_ns
    second = sweep(project)
    assert second.items == first.items
    sweepkit("apply", "--plan", second.path)
    assert (files_in(home / ".sweepkit"), only_file(memory).stat().st_mtime_ns) == stored


def test_apply_does_not_trust_what_is_remembered(project, idle, memory):
    is_proved_anew(idle, result=(["node_modules"], []))
    plan = sweep(project)
    item = plan.find("task", OUTPUT)
    assert (item["verdict"], item["saved"], item["staying"]) == ("safe", [], [])  # so the false proof was used
    plan.apply()
    assert not memory.exists()
    sweepkit("undo", "--apply")
    assert (idle / "node_modules/mine.js").read_text() == "mine"
