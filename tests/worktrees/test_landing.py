import random

import pytest

from support.project import LINES, Project, commit, edited, git
from support.tools import shim
from sweepkit.host.history import can_replay
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.landing import graph, walks
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.kinds.worktrees.landing.prove import prove

replays = pytest.mark.skipif(not can_replay(), reason="replaying needs git 2.39")
SQUASHED = ("safe", "squash-merged")
NOT_LANDED = ("blocked", "not-landed")


def add_commits(project, count, content):
    """Many commits on main, quickly."""
    stream = ""
    for number in range(count):
        name, text = content(number)
        stream += f"commit refs/heads/main\ncommitter Dev <dev@example.com> {2_000_000_000 + number} +0000\ndata 1\nx\n"
        stream += "from refs/heads/main^0\n" if number == 0 else ""
        stream += f"M 100644 inline {name}\ndata {len(text)}\n{text}\n"
    project.git("fast-import", "--quiet", stdin=stream.encode())
    project.git("reset", "-q", "--hard")
    project.publish()


@pytest.mark.parametrize("how", ["--no-ff", "--ff-only"])
def test_a_merged_branch_is_safe(project, how):
    project.branch("fix")
    project.git("merge", "-q", how, "fix")
    project.advance()
    assert project.scan().verdict("fix") == ("safe", "merged")


def test_a_squash_is_named_in_the_reason(project):
    project.branch("fix", {"app.txt": edited(5)}, {"app.txt": edited(5, 6), "new.txt": "new\n"})
    project.advance()
    landing = project.squash("fix")
    project.advance({"app.txt": "all rewritten later\n"})
    plan = project.scan()
    assert plan.verdict("fix") == SQUASHED
    assert plan.find("fix")["landed_as"] == landing
    assert f"landed on origin/main as {landing[:10]}" in plan.report.out


@replays
def test_squashed_after_the_target_edited_a_neighbouring_line(project):
    project.branch("fix", {"app.txt": edited(5)})
    project.advance({"app.txt": edited(7)})
    landing = project.squash("fix")
    assert project.scan().find("fix")["landed_as"] == landing


@replays
def test_squashed_among_600_commits_to_the_same_file(project):
    project.branch("fix", {"app.txt": edited(5)})
    add_commits(project, 300, lambda number: ("app.txt", LINES + "more\n" * (number + 1)))
    landing = project.squash("fix")
    add_commits(project, 600, lambda number: ("app.txt", f"version {number}\n"))
    assert project.scan().find("fix")["landed_as"] == landing


def test_history_is_read_as_far_back_as_needed(project, monkeypatch):
    monkeypatch.setattr(graph, "_FIRST_READ", 2)
    monkeypatch.setattr(walks, "_RECENT", 2)
    tip = project.landed_branch("fix")
    add_commits(project, 40, lambda number: ("other.txt", str(number)))
    target = Target("main", project.git("rev-parse", "main"), "main")
    assert prove(Repo.containing(str(project.root)), [target], [tip])[tip].code == "squash-merged"


@replays
def test_squashed_after_the_target_renamed_the_file(project):
    project.branch("fix", {"app.txt": edited(5)})
    project.advance({"app.txt": None, "moved.txt": LINES})
    project.squash("fix")
    assert project.scan().verdict("fix") == SQUASHED


@replays
def test_squashed_after_part_of_it_landed_separately(project):
    project.branch("fix", {"app.txt": edited(5), "lib.txt": edited(9)})
    project.advance({"lib.txt": edited(9)})
    project.squash("fix")
    assert project.scan().verdict("fix") == SQUASHED


def test_squashed_after_merging_the_target_in(project):
    project.branch("fix")
    project.advance()
    project.git("checkout", "-q", "fix")
    project.git("merge", "-q", "main")
    project.git("checkout", "-q", "main")
    project.squash("fix")
    assert project.scan().verdict("fix") == SQUASHED


def test_squashed_into_a_branch_that_was_merged_later(project):
    project.branch("fix")
    project.git("checkout", "-q", "-b", "integration")
    project.git("merge", "-q", "--squash", "fix")
    commit(project.root, {})
    project.branch("integration")
    project.git("merge", "-q", "--no-ff", "integration")
    project.publish()
    assert project.scan().verdict("fix") == SQUASHED


def test_squashed_and_the_remote_branch_was_deleted(project):
    project.landed_branch("fix", push=True)
    git(project.origin, "branch", "-D", "fix")
    plan = project.scan()
    assert plan.verdict("fix") == SQUASHED
    assert plan.find("fix", "remote-branch") is None
    assert "origin/fix" not in project.git("branch", "-r")


@pytest.mark.parametrize("first", [None, pytest.param({"app.txt": edited(30)}, marks=replays)])
def test_rebased_commit_by_commit(project, first):
    project.branch("fix", {"app.txt": edited(5), "scratch": "x"}, {"lib.txt": edited(6)}, {"scratch": None})
    project.advance(first)
    project.git("cherry-pick", "main..fix")
    last = project.publish()
    project.advance({"lib.txt": "rewritten\n"})
    plan = project.scan()
    assert plan.verdict("fix") == ("safe", "rebase-merged")
    assert plan.find("fix")["landed_as"] == last


def test_rebased_then_its_last_commit_reverted(project):
    project.branch("fix", {"app.txt": edited(5)}, {"lib.txt": edited(6)})
    project.advance()
    project.git("cherry-pick", "main..fix")
    project.publish()
    project.branch("fix", {"lib.txt": LINES})
    assert project.scan().verdict("fix") == ("ask", "partly-undone")


def test_landed_only_on_the_upstream_of_a_fork(project, home):
    upstream = home / "upstream.git"
    project.git("clone", "-q", "--bare", project.origin, upstream)
    project.git("remote", "add", "upstream", upstream)
    project.branch("fix")
    project.git("merge", "-q", "--squash", "fix")
    commit(project.root, {})
    project.git("push", "-q", upstream, "main")
    assert "landed on upstream/main" in project.scan().text("fix")


def test_merged_only_into_the_local_default_branch(project):
    project.branch("fix")
    project.git("merge", "-q", "fix")
    assert project.scan().verdict("fix") == ("ask", "merged-locally")


@pytest.mark.parametrize("pushed", [False, True])
@pytest.mark.parametrize(
    "late",
    [{"idea.txt": "new\n"}, {"app.txt": edited(5).replace("line 5", "  line 5")}, "mode", {"lib.txt": LINES}],
    ids=["new-file", "indent", "mode", "partial-undo"],
)
def test_one_more_commit_after_the_squash(project, late, pushed):
    project.branch("fix", {"app.txt": edited(5), "lib.txt": edited(6)})
    project.squash("fix")
    project.advance({})
    project.git("checkout", "-q", "fix")
    if late == "mode":
        (project.root / "app.txt").chmod(0o755)
    project.branch("fix", {} if late == "mode" else late)
    if pushed:
        project.git("push", "-q", "-u", "origin", "fix")
    assert project.scan().verdict("fix")[0] in ("blocked", "ask")


def test_reapplying_a_change_that_landed_and_was_reverted(project):
    project.advance({"app.txt": edited(5)})
    project.advance({"app.txt": LINES})
    project.branch("again", {"app.txt": edited(5)})
    project.advance()
    assert project.scan().verdict("again") == NOT_LANDED


def test_a_tag_with_the_branchs_name(project):
    project.branch("fix")
    project.git("tag", "fix", "main")
    project.git("tag", "origin/main", "refs/heads/fix")
    assert project.scan().verdict("fix") == NOT_LANDED


def test_a_merge_driver_is_never_run(project, home):
    project.advance({".gitattributes": "app.txt merge=ours\n"})
    (project.root / ".git/info/attributes").write_text("* merge=ours\n")
    project.git("config", "--global", "merge.ours.driver", f"touch {home}/ran")
    project.git("config", "--global", "merge.default", "ours")
    project.branch("fix", {"app.txt": edited(5), "new.txt": "new\n"})
    project.advance({"app.txt": edited(30)})
    project.advance({"new.txt": "new\n"})
    assert project.scan().verdict("fix") == NOT_LANDED
    assert not (home / "ran").exists()


def test_the_same_hunk_landed_elsewhere_in_the_file(project):
    block, changed = "a\nb\nc\nd\ne\nf\n", "a\nb\nc\nNEW\nd\ne\nf\n"
    project.advance({"twice.txt": block + LINES + block})
    project.branch("fix", {"twice.txt": changed + LINES + block})
    project.advance({"twice.txt": block + LINES + changed})
    assert project.scan().verdict("fix") == NOT_LANDED


def test_unique_work_inside_a_merge_commit(project):
    project.landed_branch("fix")
    project.git("checkout", "-q", "fix")
    project.git("merge", "-q", "--no-commit", "--no-ff", "main")
    project.branch("fix", {"smuggled.txt": "only here\n"})
    assert project.scan().verdict("fix") == NOT_LANDED


def test_replacement_refs_and_grafts_prove_nothing(project):
    tip = project.branch("fix")
    head = project.advance()
    project.git("replace", "--graft", head, tip)
    (project.root / ".git/info/grafts").write_text(f"{head} {tip}\n")
    assert project.scan("--offline").verdict("fix") == NOT_LANDED


def test_changes_that_cancel_out(project):
    project.branch("fix", {"app.txt": edited(5)}, {"app.txt": LINES})
    assert project.scan().verdict("fix") == ("ask", "cancels-out")


@replays
def test_only_a_merge_that_would_change_nothing(project):
    project.branch("fix", {"app.txt": edited(5)})
    project.advance({"app.txt": edited(5, 30), "other.txt": "more\n"})
    assert project.scan().verdict("fix") == ("ask", "no-change")


def test_unrelated_history(project):
    project.git("checkout", "-q", "--orphan", "docs")
    commit(project.root, {})
    project.git("checkout", "-q", "main")
    assert project.scan().verdict("docs") == NOT_LANDED


@pytest.mark.parametrize("then", ["nothing", "push", "fast-forward", "reset-after-work", "no-reflog"])
def test_a_branch_with_no_commit_of_its_own(project, then):
    path = project.worktree("fresh")
    project.advance()
    if then == "push":
        git(path, "push", "-q", "-u", "origin", "fresh")
    elif then == "fast-forward":
        git(path, "merge", "-q", "main")
    elif then == "reset-after-work":
        commit(path)
        git(path, "reset", "-q", "--hard", "main")
    elif then == "no-reflog":
        project.git("reflog", "expire", "--expire=now", "--all")
    assert project.scan().verdict("fresh") == ("ask", "never-started")


def test_a_fresh_branch_stacked_on_a_landed_one(project):
    project.landed_branch("first")
    project.git("branch", "second", "first")
    plan = project.scan()
    assert (plan.verdict("first"), plan.verdict("second")) == (SQUASHED, ("ask", "never-started"))


def test_a_checkout_of_a_remote_branch_that_landed(project):
    project.landed_branch("fix", push=True)
    project.git("branch", "-D", "fix")
    project.git("branch", "fix", "origin/fix")
    assert project.scan().verdict("fix") == SQUASHED


@replays
def test_a_sha256_repository(home):
    project = Project.local(home / "new", "--object-format=sha256")
    project.branch("fix", {"app.txt": edited(5)})
    project.advance({"app.txt": edited(30)})
    project.squash("fix")
    assert project.scan().verdict("fix") == SQUASHED


def test_an_older_git_keeps_the_proofs_that_work(project, monkeypatch):
    project.landed_branch("plain")
    project.branch("needs-replay", {"app.txt": edited(5)})
    project.advance({"app.txt": edited(30)})
    project.squash("needs-replay")
    shim(monkeypatch, "git", '[ "$1" = version ] && echo "git version 2.30.1" || exec "$REAL" "$@"')
    plan = project.scan()
    assert (plan.verdict("plain"), plan.verdict("needs-replay")) == (SQUASHED, NOT_LANDED)
    assert "git 2.30 cannot replay" in plan.notices


def test_a_damaged_branch_blocks_only_itself(project):
    project.landed_branch("good")
    tree = project.git("rev-parse", project.branch("broken") + "^{tree}")
    (project.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    plan = project.scan("--offline")
    assert (plan.verdict("good"), plan.verdict("broken")) == (SQUASHED, ("blocked", "unreadable"))


@replays
@pytest.mark.parametrize("seed", range(3))
def test_random_histories(home, seed):
    """Each branch edits lines of its own, so what has landed is known."""
    rng, project = random.Random(seed), Project.local(home / "random")
    free = [(name, number) for name in ("app.txt", "lib.txt") for number in range(1, 41, 2)]
    rng.shuffle(free)

    def work_on(branch):
        project.git("checkout", "-q", *([] if branch in project.branches() else ["-b"]), branch)
        name, number = free.pop()
        project.branch(branch, {name: edited(number, text=(project.root / name).read_text())})

    waiting, landed, live = [], set(), set()
    for turn in range(18):
        if not waiting or rng.random() < 0.5:
            waiting.append(f"topic-{turn}")
            for _ in range(rng.randint(1, 2)):
                work_on(waiting[-1])
            continue
        name = waiting.pop(rng.randrange(len(waiting)))
        if rng.random() < 0.5:
            project.squash(name)
        else:
            project.git("cherry-pick", f"main..{name}")
        landed.add(name)
        if rng.random() < 0.3:
            work_on(name)
            live.add(name)
    assert landed - live
    assert {item["branch"] for item in project.scan().items if item["verdict"] == "safe"} == landed - live


@pytest.mark.parametrize(
    ("message", "expected"), [("Fix it (#7)", "safe"), ("Title\n\n* Fix it", "safe"), ("Other", "ask")]
)
def test_a_squash_that_was_empty_is_known_by_its_message(project, message, expected):
    project.git("checkout", "-q", "-b", "fix")
    commit(project.root, {"app.txt": edited(1)}, "Fix it")
    project.git("checkout", "-q", "main")
    project.advance({"app.txt": edited(1), "lib.txt": edited(2)})
    commit(project.root, {}, message)
    project.publish()
    assert project.scan("--offline").verdict("fix")[0] == expected
    project.branch("fix", {"late.txt": "late"}, {"late.txt": None})
    assert project.scan("--offline").verdict("fix")[0] == "ask"


def test_a_squash_that_landed_long_after_its_base_is_proved(project):
    project.branch("fix", {"app.txt": edited(1)})
    project.branch("live", {"app.txt": edited(1, 10)})
    for number in range(31):
        commit(project.root, {"app.txt": edited(30) + f"{number}\n"})
    project.squash("fix")
    plan = project.scan("--offline")
    assert [plan.verdict(name)[0] for name in ("fix", "live")] == ["safe", "blocked"]
