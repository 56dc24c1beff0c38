"""The branches of a repository go, and come back, in batches. One of them never holds up or harms the others."""

import json
import shutil
import subprocess

import pytest

from support import faults, meanwhile
from support.commands import sweepkit, undo
from support.project import write
from support.tools import just_before, shim
from sweepkit.host import branch_settings
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.branch_cleaners import BATCH_SIZE

NAMES = ["a", "b", "c/d", 'e"f', "g"]
DESCRIPTION = ' Two lines; "quoted" # and\n\ta \\ too '


def landed(project, names):
    """Each branch has an upstream, a description and a reflog. All are at one commit, which is returned."""
    tip = project.landed_branch("model")
    project.git("branch", "-D", "model")
    commands = "".join(f"create refs/heads/{name} {tip}\n" for name in names)
    project.git("update-ref", "-m", "commit: Café", "--stdin", stdin=commands.encode())
    with open(project.root / ".git/config", "a") as config:
        for name in names:
            quoted = name.replace('"', '\\"')
            config.write(f'[branch "{quoted}"]\n\tremote = origin\n\tmerge = refs/heads/{quoted}\n')
    project.git("config", f"branch.{names[0]}.description", DESCRIPTION)
    return tip


def everything(project):
    git_dir = project.root / ".git"
    reflogs = {path: path.read_bytes() for path in (git_dir / "logs/refs/heads").rglob("*") if path.is_file()}
    return project.state(), reflogs, list(git_dir.glob("config*"))


def statuses(ran):
    return {result["label"]: result["status"] for result in ran.json["results"]}


def configured(project):
    return set(branch_settings.read(Repo(str(project.root / ".git")))) - {"main"}


def hook(project, script):
    write(project.root, {".git/hooks/reference-transaction": f"#!/bin/sh\n{script}\nexit 0\n"})
    (project.root / ".git/hooks/reference-transaction").chmod(0o755)


def test_more_branches_take_no_more_git_calls(project, home, monkeypatch):
    calls = home / "calls"
    shim(monkeypatch, "git", f'echo >>{calls}; exec "$REAL" "$@"')
    counts = []
    for count in (3, 20):
        landed(project, [f"of-{count}/{number}" for number in range(count)])
        before, plan = everything(project), project.scan("--offline")
        calls.write_text("")
        plan.apply()
        assert (project.branches(), configured(project)) == (["main"], set())
        sweepkit("undo")
        undo()
        project.scan("--offline")
        counts.append(len(calls.read_text()))
        assert everything(project) == before
    assert counts[1] <= counts[0] + 5  # the history to prove is a little longer


@pytest.mark.parametrize("packed", [False, True])
def test_branches_that_are_moved_taken_locked_or_vetoed_stay_and_the_rest_go(project, home, monkeypatch, packed):
    staying = ["checked-out", "locked", "moved", "slipped-in", "vetoed"]
    landed(project, [*NAMES, *staying])
    newer = project.branch("newer")
    if packed:
        project.git("pack-refs", "--all")
    plan = project.scan("--offline")
    write(project.root, {".git/refs/heads/locked.lock": ""})
    hook(project, '[ "$1" = prepared ] && grep -q "00000000 refs/heads/vetoed" && exit 1')
    slipping = project.worktree("bystander", home / "bystander")
    moves = f'"$REAL" -C {project.root} branch -f moved {newer}; "$REAL" -C {project.root} checkout -q checked-out'
    shim(
        monkeypatch,
        "git",
        f"""case "$*" in *update-ref*)
            commands=$(cat)
            mkdir {home}/once 2>/dev/null && {{ {moves}; }}
            case "$commands" in *heads/vetoed*) ;; *"delete refs/heads/slipped-in"*)
                "$REAL" -C {slipping} checkout -q slipped-in;;
            esac
            echo "$commands" | "$REAL" "$@"; exit;;
        esac; exec "$REAL" "$@" """,
    )
    ran = plan.apply("--json", expect=1)
    assert statuses(ran) == {**dict.fromkeys(NAMES, "done"), **dict.fromkeys(staying, "failed")}
    assert set(project.branches()) == {*staying, "bystander", "main", "newer"}
    assert configured(project) == set(staying)
    assert project.git("rev-parse", "moved") == newer
    assert project.git("reflog", "--format=%gs", "slipped-in") == "commit: Café"


def test_a_transaction_that_breaks_off_after_its_deletions_is_put_back(project, monkeypatch):
    landed(project, NAMES)
    before, plan = everything(project), project.scan("--offline")
    breaking = """commands=$(cat); echo "$commands" | "$REAL" "$@" || exit
        case "$commands" in "delete refs/heads"*) exit 1;; esac"""
    shim(monkeypatch, "git", f'case "$*" in *update-ref*) {breaking}; exit;; esac; exec "$REAL" "$@"')
    assert plan.apply(expect=1).summary["failed"] == len(NAMES)
    assert everything(project) == before


def test_a_later_batch_sees_that_the_target_was_rewritten(project, monkeypatch):
    landed(project, [f"job-{number}" for number in range(BATCH_SIZE + 2)])
    plan = project.scan("--offline")
    rewind = f'"$REAL" -C {project.root} update-ref'
    just_before(monkeypatch, "update-ref", f"{rewind} refs/remotes/origin/main main~; {rewind} refs/heads/main main~")
    summary = plan.apply(expect=1).summary
    assert (summary["done"], summary["skipped"]) == (BATCH_SIZE, 2)


def test_only_the_commits_that_a_tip_does_not_hold_get_pins_of_their_own(project):
    project.branch("plain", None, None)
    project.squash("plain")
    dropped = project.branch("reworked")
    project.git("branch", "-f", "reworked", "main")
    project.landed_branch("reworked")
    tips = project.git("rev-parse", "plain", "reworked").split()
    project.scan("--offline").apply()
    assert sorted(project.git("for-each-ref", "--format=%(objectname)", "refs/sweepkit").split()) == sorted(
        [*tips, dropped]
    )


def test_undo_passes_over_the_names_that_are_taken_or_locked(project, monkeypatch):
    landed(project, NAMES)
    before = everything(project)
    project.scan("--offline").apply()
    project.git("branch", "c")
    write(project.root, {".git/refs/heads/b.lock": ""})
    just_before(monkeypatch, "update-ref", f'"$REAL" -C {project.root} branch g')
    ran = undo("--json", expect=1)
    assert [name for name, status in statuses(ran).items() if status == "failed"] == ["b", "c/d", "g"]
    assert configured(project) == {"a", 'e"f'}
    project.git("branch", "-D", "c", "g")
    (project.root / ".git/refs/heads/b.lock").unlink()
    undo()
    assert everything(project) == before


def test_a_reflog_that_the_first_release_saved_as_a_file_comes_back(project, home):
    landed(project, NAMES[:2])
    before = everything(project)
    project.scan("--offline").apply()
    [journal] = home.glob(".sweepkit/runs/*/journal.jsonl")
    events = [json.loads(line) for line in journal.read_text().splitlines()]
    for event in events:
        if event.get("type") == "branch":
            write(journal.parent, {f"trash/{event['entry']}/reflog": event["data"].pop("reflog")})
    journal.write_text("".join(json.dumps(event) + "\n" for event in events))
    undo()
    assert everything(project) == before


def test_the_config_is_left_to_git_when_it_is_locked_or_oddly_written(project):
    repo, config = Repo(str(project.root / ".git")), project.root / ".git/config"
    plain = config.read_text()
    odd = plain + '[branch "a"]\n\tremote = x\n[branch.b]\n\tremote = y\n'
    config.write_text(odd)
    assert not branch_settings.remove_at_once(repo, ["a", "b"])
    assert config.read_text() == odd

    config.write_text(plain + '[branch "a"]\n\tremote = x\n[branch "b"]\n\tremote = y\n# mine\n[branch "c"]\n')
    lock = config.with_name("config.lock")
    shutil.copy(config, lock)
    assert not branch_settings.remove_at_once(repo, ["a", "c"])
    lock.unlink()
    assert branch_settings.remove_at_once(repo, ["a", "c"])
    assert config.read_text() == plain + '[branch "b"]\n\tremote = y\n# mine\n'


def test_a_crash_with_the_config_locked_is_cleared_up(project):
    landed(project, NAMES)
    before, plan = everything(project), project.scan("--offline")
    plan.apply(prefix=meanwhile.before_moving(project.root / ".git/config.lock", "kill -9 $PPID"), expect=-9)
    assert (project.root / ".git/config.lock").exists()
    assert plan.apply().summary["done"] == len(NAMES)
    assert configured(project) == set()
    undo()
    assert everything(project) == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("fault", ["crash", "interrupt", "full"] if faults.SOAK else ["crash"])
def test_a_fault_anywhere_in_a_batch_or_its_undo_loses_nothing(project, fault):
    landed(project, NAMES[:3])
    before, plan = everything(project), project.scan("--offline")

    def broken_apply(moment):
        return plan.apply(prefix=faults.prefix(fault, moment), expect=None)

    def broken_undo(moment):
        plan.apply()
        return undo(prefix=faults.prefix(fault, moment), expect=None)

    for broken in (broken_apply, broken_undo):
        for _ in faults.moments(broken, fewest=5):
            undo()
            state, *files = everything(project)
            assert (state["config"], files) == (before[0]["config"], list(before[1:]))
            assert project.branches() == [*NAMES[:3], "main"]


def test_an_empty_folder_where_a_reflog_was_does_not_stop_undo(project):
    landed(project, NAMES[:2])
    project.git("config", "core.logAllRefUpdates", "false")
    before = everything(project)
    project.scan("--offline").apply()
    (project.root / ".git/logs/refs/heads/a/left/over").mkdir(parents=True)
    undo()
    assert everything(project) == before


def test_the_locks_of_a_killed_git_are_explained_once_and_left_to_the_user(project, home):
    landed(project, NAMES)
    plan = project.scan("--offline")
    killing = f'[ "$1" = prepared ] && grep -q "00000000 refs/heads/" && kill -9 $(cat {home}/pid) $PPID'
    hook(project, killing)
    plan.apply(prefix=["sh", "-c", f'echo $$ > {home}/pid; exec "$@"', "sh"], expect=-9)
    hook(project, "true")
    locks = sorted(project.root.glob(".git/**/*.lock"))
    assert len(locks) == len(NAMES) + 1

    ran = plan.apply("--json", expect=1)
    assert {result["message"] for result in ran.json["results"]} == {"a lock file of git's is in the way"}
    assert sorted(project.root.glob(".git/**/*.lock")) == locks
    (notice,) = ran.json["notices"]
    subprocess.run(notice.split("`")[1], shell=True, check=True)
    assert plan.apply().summary["done"] == len(NAMES)
    undo()
    assert project.branches() == [*NAMES, "main"]
