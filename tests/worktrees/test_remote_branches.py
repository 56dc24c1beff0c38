import pytest

from support.commands import sweepkit, undo
from support.project import git, write
from support.tools import shim

KIND = "remote-branch"


def on_origin(project):
    return git(project.origin, "for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n")


def approve_remotes(plan):
    return [word for item in plan.items if item["kind"] == KIND for word in ("--also", item["id"])]


def test_it_is_a_question_of_its_own(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    assert plan.verdict("fix", KIND) == ("ask", "shared-remote")
    assert "on a remote" in plan.report.out
    assert "origin/fix" in plan.report.out
    plan.apply()
    assert on_origin(project) == ["fix", "main"]
    assert plan.apply(*approve_remotes(plan)).summary["done"] == 1
    assert on_origin(project) == ["main"]


def test_one_leased_push_deletes_them_and_undo_restores_them(project, monkeypatch, home):
    tips = {name: project.landed_branch(name, push=True) for name in ("one", "two")}
    before, plan = project.state(), project.scan()
    shim(monkeypatch, "git", f'case "$*" in *" push "*) echo "$*" >> {home}/pushes;; esac; exec "$REAL" "$@"')
    plan.apply(*approve_remotes(plan))
    (push,) = (home / "pushes").read_text().splitlines()
    assert all(f"--force-with-lease=refs/heads/{name}:{tip}" in push for name, tip in tips.items())
    assert on_origin(project) == ["main"]
    project.collect_garbage()
    git(project.origin, "gc", "-q", "--prune=now")
    undo()
    assert project.state() == before


def test_a_teammates_branch_is_never_offered_unless_the_mailmap_says_it_is_ours(project, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_EMAIL", "other@example.com")
    project.landed_branch("fix", push=True)
    assert project.scan().find("fix", KIND) is None
    write(project.root, {".mailmap": "Dev <DEV@example.com> <other@example.com>\n"})
    assert project.scan().verdict("fix", KIND)[0] == "ask"


def test_only_counterparts_of_removable_branches_are_offered(project):
    project.landed_branch("no-local", push=True)
    project.git("branch", "-D", "no-local")
    write(project.landed_worktree("dirty"), {"new.txt": "x"})
    project.git("push", "-q", "origin", "dirty")
    assert [item for item in project.scan().items if item["kind"] == KIND] == []


def test_the_upstream_is_not_the_counterpart(project):
    project.git("branch", "--track", "fix", "origin/main")
    project.landed_branch("fix")
    assert [item["kind"] for item in project.scan().items] == ["branch"]


def push_more(project, name):
    extra = git(project.origin, "commit-tree", "-p", name, "-m", "More", "main~1^{tree}")
    git(project.origin, "update-ref", f"refs/heads/{name}", extra)
    return extra


def test_its_own_tip_must_have_landed(project):
    project.landed_branch("fix", push=True)
    push_more(project, "fix")
    plan = project.scan()
    assert plan.verdict("fix")[0] == "safe"
    assert plan.find("fix", KIND) is None


@pytest.mark.parametrize("when", ["before-apply", "during-push"])
def test_a_push_since_the_scan_survives(project, monkeypatch, when):
    old = project.landed_branch("fix", push=True)
    project.landed_branch("other", push=True)
    plan = project.scan()
    extra = push_more(project, "fix")
    if when == "during-push":
        git(project.origin, "update-ref", "refs/heads/fix", old)
        move = f'"$REAL" -C {project.origin} update-ref refs/heads/fix {extra}'
        shim(monkeypatch, "git", f'case "$*" in *" push "*) {move};; esac; exec "$REAL" "$@"')
    plan.apply(*approve_remotes(plan), expect=1)
    assert on_origin(project) == ["fix", "main"]
    assert git(project.origin, "rev-parse", "fix") == extra


def test_it_stays_when_the_local_branch_came_back_to_life(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    project.branch("fix")
    assert plan.apply(*approve_remotes(plan), expect=1).summary["skipped"] == 2
    assert "fix" in on_origin(project)


def test_a_remote_that_refuses_or_is_gone(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    git(project.origin, "config", "receive.denyDeletes", "true")
    assert "origin refused" in plan.apply(*approve_remotes(plan), expect=1).out
    assert "half-done" not in sweepkit("undo", "--list").out
    project.origin.rename(project.origin.with_name("away"))
    assert "cannot be checked" in plan.apply(*approve_remotes(plan), expect=1).out


def test_undo_never_overwrites_a_newer_remote_branch(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    plan.apply(*approve_remotes(plan))
    git(project.origin, "branch", "fix", "main")
    assert "has a newer branch named fix" in sweepkit("undo", expect=None).out
    assert "has a newer branch named fix" in undo(expect=1).out
    assert git(project.origin, "rev-parse", "fix") == git(project.origin, "rev-parse", "main")
    assert "fix" in project.branches()


def test_a_separate_push_url(project, home):
    project.landed_branch("fix", push=True)
    project.git("config", "i18n.logOutputEncoding", "UTF-16")
    project.git("clone", "-q", "--bare", project.origin, home / "push.git")
    project.git("remote", "set-url", "--push", "origin", home / "push.git")
    plan = project.scan()
    plan.apply(*approve_remotes(plan))
    assert git(home / "push.git", "branch", "--list", "fix") == ""
    undo()
    assert git(home / "push.git", "branch", "--list", "fix") == "  fix"
    project.git("remote", "set-url", "--push", "--add", "origin", project.origin)
    assert project.scan().find("fix", KIND) is None


def test_undo_asks_the_remote_twice_and_pushes_once(project, monkeypatch, home):
    for name in ("one", "two", "three"):
        project.landed_branch(name, push=True)
    plan = project.scan()
    plan.apply(*approve_remotes(plan))
    log = f'case "$*" in *" push "*) echo push;; *"ls-remote --heads"*) echo list;; esac >> {home}/calls'
    shim(monkeypatch, "git", f'{log}; exec "$REAL" "$@"')
    undo()
    assert (home / "calls").read_text().split() == ["list", "list", "push"]
    assert on_origin(project) == ["main", "one", "three", "two"]


def test_a_remote_branch_that_appears_during_undo_holds_back_only_its_own(project, monkeypatch):
    for name in ("one", "two", "three"):
        project.landed_branch(name, push=True)
    plan = project.scan()
    plan.apply(*approve_remotes(plan))
    take_the_name = f'"$REAL" --git-dir={project.origin} branch -f two main'
    shim(monkeypatch, "git", f'case "$*" in *" push "*) {take_the_name};; esac; exec "$REAL" "$@"')
    assert "has a newer branch named two" in undo(expect=1).out
    assert on_origin(project) == ["main", "one", "three", "two"]
    assert git(project.origin, "rev-parse", "two") == git(project.origin, "rev-parse", "main")
