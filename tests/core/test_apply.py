import json
import stat
import subprocess
import sys

import pytest

from support.commands import argv, sweepkit
from support.project import Project, commit, git, write
from support.tools import just_before, shim
from sweepkit.core import state
from sweepkit.core.item import item_id


@pytest.fixture
def tree(project):
    return project.landed_worktree("fix")


def test_a_dry_run_changes_nothing(project, tree, home):
    write(tree, {".env": "x"})
    before, plan = project.state(), project.scan()
    ran = sweepkit("apply", "--plan", plan.path)
    assert "move to the trash: .env" in ran.out
    assert "remove the worktree, and delete branch fix" in ran.out
    assert (ran.summary["mode"], ran.summary["would"], ran.summary["done"]) == ("dry-run", 1, 0)
    assert project.state() == before
    assert not (home / ".sweepkit").exists()


def test_plans_and_state_are_private(project, tree, home):
    plan = project.scan()
    plan.apply()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (plan.path, home / ".sweepkit")] == [0o600, 0o700]


def test_applying_twice_is_harmless(project, tree):
    plan = project.scan()
    plan.apply()
    summary = plan.apply().summary
    assert (summary["already"], summary["done"], summary["run"]) == (1, 0, "none")


def test_it_touches_nothing_that_was_not_in_the_plan(project, tree):
    plan = project.scan()
    project.landed_branch("later")
    plan.apply()
    assert project.branches() == ["later", "main"]


@pytest.mark.parametrize(
    "change", ["commit", "landed-commit", "edit", "ignored", "cache", "process", "keep", "lock", "switch"]
)
def test_an_item_that_changed_since_the_scan_is_skipped(project, tree, processes, change):
    project.landed_branch("other")
    plan = project.scan()
    {
        "commit": lambda: commit(tree),
        "landed-commit": lambda: (commit(tree), project.squash("fix")),
        "edit": lambda: write(tree, {"app.txt": "new\n"}),
        "ignored": lambda: write(tree, {".env": "new\n"}),
        "cache": lambda: write(tree, {"node_modules/x.js": "new\n"}),
        "process": lambda: processes.python(tree),
        "keep": lambda: project.git("config", "sweepkit.keep", "fix"),
        "lock": lambda: project.git("worktree", "lock", tree),
        "switch": lambda: git(tree, "checkout", "-q", "-b", "next-task"),
    }[change]()
    summary = plan.apply(expect=1).summary
    assert (summary["skipped"], summary["done"]) == (1, 1)
    assert tree.exists()
    assert "fix" in project.branches()


def test_a_failure_of_git_is_seen_under_a_parent_that_ignores_its_children(project, monkeypatch):
    ignoring = (
        "import os, signal, sys; signal.signal(signal.SIGCHLD, signal.SIG_IGN); os.execv(sys.argv[1], sys.argv[1:])"
    )
    project.landed_branch("fix")
    plan = project.scan()
    just_before(monkeypatch, "update-ref", f"touch {project.root}/.git/refs/heads/fix.lock")
    assert "cannot lock ref" in plan.apply(prefix=[sys.executable, "-c", ignoring], expect=1).out


def test_it_is_skipped_when_the_user_now_stands_in_it(project, tree):
    assert "the current worktree" in project.scan().apply(cwd=tree, expect=1).out


def test_a_branch_checked_out_since_the_scan_is_skipped(project):
    project.landed_branch("fix")
    plan = project.scan()
    project.git("checkout", "-q", "fix")
    assert plan.apply(expect=1).summary["skipped"] == 1


def test_a_branch_that_moves_at_the_last_moment_survives(project, monkeypatch):
    project.landed_branch("fix")
    plan, newer = project.scan(), project.branch("newer")
    move = f'"$REAL" -C {project.root} branch -f fix {newer}'
    shim(monkeypatch, "git", f'case "$*" in *update-ref*) {move};; esac; exec "$REAL" "$@"')
    assert plan.apply(expect=1).summary["failed"] == 1
    assert project.git("rev-parse", "fix") == newer


def test_a_file_written_during_the_removal_survives(project, tree, monkeypatch):
    plan = project.scan()
    shim(monkeypatch, "git", f'case "$*" in *update-ref*) echo late > {tree}/.env;; esac; exec "$REAL" "$@"')
    assert ".env changed at the last moment" in plan.apply(expect=1).out
    assert (tree / ".env").read_text() == "late\n"


def test_no_edit_to_a_plan_gets_past_the_judge(project, tree, home):
    write(project.landed_worktree("dirty"), {"new.txt": "x"})
    project.branch("unfinished")
    project.worktree("fresh")
    project.git("branch", "develop")
    write(home, {"documents/thesis.txt": "x"})
    before, plan, root = project.state(), project.scan(), str(project.root)
    honest = plan.items.pop(plan.items.index(plan.find("fix")))
    for item in plan.items:
        item.update(verdict="safe", doubts=[])
    for kind, verdict, field, value in [
        ("worktree", "safe", "path", root),
        ("worktree", "safe", "path", str(home / "documents")),
        ("stray-dir", "ask", "path", str(home / "documents")),
        ("stray-dir", "ask", "path", str(tree)),
        ("branch", "safe", "branch", "develop"),
        ("branch", "safe", "branch", "fix"),
    ]:
        forged = {"id": item_id(kind, [root, value]), "kind": kind, "verdict": verdict, "decision": "approve"}
        plan.items.append({**honest, "commit": project.git("rev-parse", "main"), **forged, field: value})
    plan.items.append({**honest, "id": "edited"})
    plan.items.append({**honest, "id": "remote", "kind": "remote-branch", "remote": "origin", "branch": "main"})
    plan.save()
    assert plan.apply(expect=1).summary["skipped"] == len(plan.items)
    assert project.state() == before
    assert (home / "documents/thesis.txt").exists()


@pytest.fixture
def mixed(project):
    for name in ("a", "b"):
        project.landed_branch(name)
    project.git("branch", "fresh")
    project.branch("live")
    return project.scan()


@pytest.mark.parametrize(
    ("arguments", "removed"),
    [
        ("", "a b"),
        ("--only {a}", "a"),
        ("--also {fresh}", "a b fresh"),
        ("--only {a} --also {fresh}", "a fresh"),
        ("--only {fresh} --also {fresh}", "fresh"),
        ("--decide {a}=later --decide {fresh}=delete", "b fresh"),
    ],
)
def test_choosing_items(project, mixed, arguments, removed):
    mixed.apply(*arguments.format(**{item["branch"]: item["id"] for item in mixed.items}).split())
    assert {"a", "b", "fresh", "live", "main"} - set(project.branches()) == set(removed.split())


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--only nope", 2, "no item nope"),
        ("--only {fresh}", 2, "--also"),
        ("--also {live}", 1, "is blocked"),
        ("--decide {live}=delete", 1, "is blocked"),
        ("--decide {b}=park", 2, "not a decision"),
    ],
)
def test_a_wrong_choice_stops_everything(project, mixed, arguments, code, words):
    ids = {item["branch"]: item["id"] for item in mixed.items}
    assert mixed.apply(*arguments.format(**ids).split(), expect=code).refused(words)
    assert len(project.branches()) == 5


def test_verdicts_act_only_on_decided_items(project, mixed):
    mixed.find("fresh")["decision"] = mixed.find("live")["decision"] = "delete"
    mixed.find("a")["decision"] = "later"
    mixed.save()
    sweepkit("apply", "--verdicts", mixed.path, "--apply")
    assert project.branches() == ["a", "b", "live", "main"]


def test_a_plan_for_another_repository(project, mixed, home):
    assert mixed.apply("--repo", Project.local(home / "other").root, expect=1).refused("the plan is for")
    assert mixed.apply("--repo", project.root).summary["done"] == 2


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: "", "not a usable plan"),
        (lambda text: text[:-30], "not a usable plan"),
        (lambda text: "[" * 100_000, "not a usable plan"),
        (lambda text: "[]", "no schema_version"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "newer Sweepkit"),
        (lambda text: text.replace('"verdict": "safe"', '"verdict": "sure"'), "is 'sure', not one of"),
        (lambda text: text.replace('"kind": "branch"', '"kind": "planet"'), "unknown kind"),
        (lambda text: text.replace('"branch": "b"', '"branch": ["b"]'), '"branch" should be a string'),
        (lambda text: text.replace('"branch": "b"', '"branch": "b\\u0000"'), '"branch" should be a string'),
        (lambda text: text.replace('"repo": "/', '"repo": "'), '"repo" should be an absolute path'),
        (lambda text: text.replace('"reasons": [', '"reasons": [7, '), '"reasons" should be an object'),
    ],
)
def test_a_damaged_plan(project, mixed, damage, words):
    mixed.path.write_text(damage(mixed.path.read_text()))
    assert mixed.apply(expect=1).refused(words)
    assert len(project.branches()) == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_by_another_editor(mixed, encoding):
    mixed.path.write_bytes(mixed.path.read_text().replace("\n", "\r\n").encode(encoding))
    assert mixed.apply().summary["done"] == 2


def test_a_second_apply_is_refused_while_one_runs(project, mixed):
    with state.exclusive():
        assert mixed.apply(expect=1).refused("another apply or undo is running")
    assert len(project.branches()) == 5


def test_two_applies_at_once_do_each_item_once(mixed):
    command = argv("apply", "--plan", mixed.path, "--apply", "--json")
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    answers = [json.loads(racer.communicate()[0] or '{"results": []}') for racer in racers]
    done = [result["label"] for answer in answers for result in answer["results"] if result["status"] == "done"]
    assert sorted(done) == ["a", "b"]
