"""`--commit` while a hook has the user's edits put aside, or while someone else uses the checkout."""

import os
import signal
import subprocess
import sys
import time

import pytest

from support.commands import argv, undo
from support.notes import Notes, committed, note
from support.project import write
from support.terminal import Pty
from support.tools import just_before
from sweepkit.host import hooks
from sweepkit.host.git import Git

DELETE = {"a-plan.md": "delete"}

# It counts its interrupts, and is slow to put the edit back.
PUTS_ASIDE = """
import os, pathlib, signal, time
home, file = pathlib.Path.home(), pathlib.Path("app.txt")
heard = []
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    signal.signal(number, lambda caught, _: heard.append(signal.Signals(caught).name))
edit = file.read_text()
file.write_text("put aside")
(home / "started").touch()
while not heard:
    time.sleep(0.01)
time.sleep(0.3)
file.write_text(edit)
(home / "heard").write_text(" ".join(heard))
raise SystemExit(1)
"""
STASHES = """
git stash -q --keep-index
trap 'git stash pop -q; exit 1' INT
touch ~/started
while :; do sleep 0.05; done
"""
OTHERS = {
    "commit": "echo theirs > lib.txt; git commit -qm theirs lib.txt",
    "commit all that is staged": "echo theirs > lib.txt; git commit -qam theirs",
    "amend": "echo theirs > lib.txt; git commit -q --amend -m theirs lib.txt",
    "switch": "git checkout -q other",
    "new branch": "git checkout -q -b fresh",
    "merge": "git rev-parse other > .git/MERGE_HEAD",
}


@pytest.fixture
def notes(project):
    committed(project.root, {"a-plan.md": note("a")})
    return Notes.scan(project.root)


def hook(project, script, name="pre-commit"):
    write(project.root, {f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (project.root / ".git/hooks" / name).chmod(0o755)


def command(notes):
    return argv("apply", "--plan", notes.path, "--decide", f"{notes.items[0]['id']}=delete", "--apply", "--commit")


def wait_for(path):
    deadline = time.monotonic() + 30
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def interrupt(words, home, send=os.kill, number=signal.SIGINT):
    with subprocess.Popen(words, start_new_session=True) as process:
        wait_for(home / "started")
        send(process.pid, number)
    assert process.returncode == 130


def put_aside(project, home, name="pre-commit", launch="exec"):
    write(home, {"aside.py": PUTS_ASIDE})
    hook(project, f"{launch} '{sys.executable}' ~/aside.py\nexit $?", name)
    write(project.root, {"app.txt": "unsaved\n"})


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_hook_gets_one_sigint_and_is_waited_for(project, notes, home, send, number):
    put_aside(project, home)
    tip = project.git("rev-parse", "HEAD")
    interrupt(command(notes), home, send, number)
    assert (project.root / "app.txt").read_text() == "unsaved\n"
    assert (home / "heard").read_text() == "SIGINT"
    assert project.git("rev-parse", "HEAD") == tip


def test_a_program_that_outlives_the_hooks_shell_is_waited_for(project, notes, home):
    put_aside(project, home, launch="")
    interrupt(command(notes), home)
    assert (project.root / "app.txt").read_text() == "unsaved\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which signals a process ignores")
def test_a_hooks_background_job_is_not_waited_for(project, notes, home):
    os.mkfifo(home / "fifo")
    hook(project, "(touch ~/started; exec cat ~/fifo) &\nwhile :; do sleep 0.05; done")
    interrupt(command(notes), home)
    os.close(os.open(home / "fifo", os.O_WRONLY))  # this ends the job


def test_ctrl_c_on_a_terminal_lets_a_stashing_hook_pop(project, notes, home):
    hook(project, STASHES)
    write(project.root, {"app.txt": "unsaved\n", "lib.txt": "staged\n"})
    project.git("add", "lib.txt")
    before = project.state()
    with Pty(*command(notes)) as terminal:
        terminal.until((home / "started").exists)
        terminal.press("\x03")
        assert terminal.exit_code() == 130
    undo()
    assert project.state() == before


def test_an_interrupted_pre_push_hook_is_waited_for(project, home):
    project.landed_branch("task", push=True)
    plan = project.scan()
    put_aside(project, home, "pre-push")
    remote_branch = plan.find("task", "remote-branch")["id"]
    interrupt(argv("apply", "--plan", plan.path, "--also", remote_branch, "--apply"), home)
    assert (project.root / "app.txt").read_text() == "unsaved\n"
    assert (home / "heard").read_text() == "SIGINT"


def test_an_interrupted_post_checkout_hook_of_the_pool_is_waited_for(project, home):
    put_aside(project, home, "post-checkout")
    interrupt(argv("pool", "add", "task", "--create", "--repo", project.root), home, number=signal.SIGTERM)
    assert (home / "heard").read_text() == "SIGINT"


@pytest.mark.parametrize(
    ("name", "words"),
    [("pre-commit", ["commit", "--allow-empty", "-m", "Slow"]), ("pre-push", ["push", "origin", "main:slow"])],
)
def test_the_time_limit_of_the_network_does_not_hold_for_a_hook(project, home, name, words):
    hook(project, "sleep 0.1; touch ~/finished", name)
    Git(str(project.root))(*words, network=True, timeout=0.001)
    assert (home / "finished").exists()


def test_ctrl_c_at_a_hooks_question_interrupts_the_run(project, notes, home):
    tip = project.git("rev-parse", "HEAD")
    asks = "stty -echo < /dev/tty; echo Sure?; read answer < /dev/tty"
    hook(project, f"trap 'trap \"\" INT; sleep 0.2; touch ~/finished; exit 1' INT; {asks}")
    with Pty(*command(notes)) as terminal:
        terminal.shows("Sure?")
        terminal.press("\x03")
        assert terminal.exit_code() == 130
    assert (home / "finished").exists()
    assert project.git("rev-parse", "HEAD") == tip


def test_a_hook_can_ask_on_the_terminal(project, notes):
    hook(project, 'echo "Sure?"; read answer < /dev/tty; test "$answer" = yes')
    with Pty(*command(notes)) as terminal:
        terminal.shows("Sure?")
        terminal.press("yes\n")
        assert terminal.exit_code() == 0
    assert project.git("log", "-1", "--format=%s") == "Settle loose notes: 1 deleted"


def test_a_hook_has_the_users_locale_and_its_output_goes_to_stderr(project, notes, monkeypatch):
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "prefer")
    hook(project, 'echo "locale ${LC_ALL-unset}, askpass $SSH_ASKPASS_REQUIRE"')
    ran = notes.settle(DELETE, "--commit", "--json")
    assert ran.err == "locale unset, askpass prefer\n"
    assert ran.json["summary"]["done"] == 2


def meanwhile(project, monkeypatch, moment, action):
    """Someone acts once: in a hook, or just before one of our git commands. They leave a picture of what they saw."""
    acts = f"unset GIT_INDEX_FILE GIT_REFLOG_ACTION; {action}; git log -1 --format=%H%d > ~/theirs"
    if moment.startswith("git "):
        just_before(monkeypatch, f" {moment[len('git ') :]} ", acts)
    else:
        hook(project, f"if mkdir ~/acted 2>/dev/null; then {acts}; fi", moment)


@pytest.mark.parametrize("moment", ["git commit", "pre-commit"])
@pytest.mark.parametrize("action", OTHERS)
def test_what_someone_does_meanwhile_stands(project, notes, home, monkeypatch, moment, action):
    project.branch("other")
    meanwhile(project, monkeypatch, moment, OTHERS[action])
    assert "meanwhile" in notes.settle(DELETE, "--commit", expect=1).out
    assert "Settle" not in project.git("log", "--all", "--reflog")
    if action == "commit all that is staged":
        assert project.git("status", "--porcelain") == ""
    undo()
    assert project.git("log", "-1", "--format=%H%d") == (home / "theirs").read_text().strip()
    assert (project.root / ".git/MERGE_HEAD").exists() == (action == "merge")
    assert (project.root / "a-plan.md").read_text() == note("a")


def test_the_same_command_commits_on_top_of_a_commit_made_meanwhile(project, notes, home, monkeypatch):
    meanwhile(project, monkeypatch, "git read-tree", OTHERS["commit"])
    notes.settle(DELETE, "--commit", expect=1)
    notes.settle(DELETE, "--commit")
    assert project.git("log", "-2", "--format=%s").split("\n") == ["Settle loose notes: 1 deleted", "theirs"]
    assert project.git("show", "HEAD:lib.txt") == "theirs"


def test_a_commit_that_lands_on_a_branch_made_at_the_last_moment_is_taken_back(project, notes, home, monkeypatch):
    tip = project.git("rev-parse", "HEAD")
    meanwhile(project, monkeypatch, "commit-msg", OTHERS["new branch"])
    notes.settle(DELETE, "--commit", expect=1)
    assert project.git("rev-parse", "main", "fresh").split() == [tip, tip]


@pytest.mark.parametrize("action", [OTHERS["commit"], OTHERS["amend"], "git commit -q --amend -m reworded"])
def test_a_commit_made_just_after_ours_is_never_taken_back(project, notes, home, monkeypatch, action):
    meanwhile(project, monkeypatch, "post-commit", action)
    notes.settle(DELETE, "--commit")
    assert "so it stays" in undo(expect=1).out
    assert project.git("log", "-1", "--format=%H%d") == (home / "theirs").read_text().strip()


def test_the_first_commit_of_a_repository_is_made_and_undone(project):
    project.git("checkout", "-q", "--orphan", "new")
    write(project.root, {"a-plan.md": note("a")})
    Notes.scan(project.root).settle(DELETE, "--commit")
    assert project.git("ls-tree", "-r", "--name-only", "HEAD") == ".loose-ends/ledger.json"
    undo()
    assert "new" not in project.branches()


def test_a_hook_that_is_left_stopped_by_the_interrupt_is_woken(home):
    hook = 'trap "kill -STOP $$; touch put-back; exit 1" INT; kill -INT "$CALLER"; sleep 20'
    write(home, {"hook": hook})
    environment = {**os.environ, "CALLER": str(os.getpid())}
    with pytest.raises(KeyboardInterrupt):
        hooks.run(["sh", "-c", "sh hook; true"], environment, str(home), b"", ())
    assert (home / "put-back").exists()
