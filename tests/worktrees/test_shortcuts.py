"""What makes the landing proof quick must agree with git's long way round."""

import random

import pytest

from support.project import LINES, edited
from support.tools import shim
from sweepkit.host.history import can_replay, open_history
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.facts import Ahead
from sweepkit.kinds.worktrees.landing import search, walks
from sweepkit.kinds.worktrees.landing.graph import Graph
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.kinds.worktrees.landing.prove import prove
from sweepkit.kinds.worktrees.landing.unmerged import Unmerged

replays = pytest.mark.skipif(not can_replay(), reason="replaying needs git 2.39")


def tangled_commits(project, rng, count):
    """Commits with merges, a second root, and dates that are equal or wrong. The oldest is first."""
    stream = ""
    for number in range(1, count + 1):
        time = 2_000_000_000 + number // 2 + rng.choice([0] * 8 + [-30, 30])
        stream += f"reset refs/tangle/{number:03}\ncommit refs/tangle/{number:03}\nmark :{number}\n"
        stream += f"committer Dev <dev@example.com> {time} +0000\ndata 3\n{number:03}\n"
        if number not in (1, count // 2):
            stream += f"from :{max(1, number - rng.choice([1, 1, 1, 2]))}\n"
            if rng.random() < 0.2:
                stream += f"merge :{max(1, number - 3)}\n"
    project.git("fast-import", "--quiet", stdin=stream.encode())
    return project.git("for-each-ref", "--format=%(objectname)", "refs/tangle").split()


def test_a_short_read_gives_the_graph_that_a_long_one_does(project, monkeypatch):
    rng = random.Random(1)
    commits = tangled_commits(project, rng, 100)
    monkeypatch.setattr(walks, "_RECENT", 20)
    short_reads = 0
    with open_history(Repo.containing(str(project.root)), like=commits[0]) as history:
        for start in range(0, 92, 2):
            target, *tips = rng.sample(commits[start : start + 8], 3)
            graph, whole = Graph(history, target, tips), history.commits([target])
            assert graph.outside == history.commits(tips, excluding=target)
            assert set(tips) <= {*graph.inside, *graph.outside}
            unread = whole.keys() - graph.inside.keys()
            short_reads += bool(unread)
            if unread:
                assert unread <= walks.ancestry([list(graph.inside)[-1]], whole)
            for name, commit in graph.inside.items():
                assert all(graph.is_newer(name, than=parent) for parent in commit.parents if parent not in unread)
    assert short_reads > 5


def test_the_counts_of_commits_ahead_are_those_of_git(project):
    commits = tangled_commits(project, random.Random(2), 30)
    project.git("update-ref", "refs/remotes/origin/shared", commits[24])
    targets, tips = [commits[10], commits[19]], commits[5::3]
    repo = Repo.containing(str(project.root))
    expected = {}
    for tip in tips:
        expected[tip] = Ahead(repo.count_commits([tip], *targets), repo.count_commits([tip], *targets, "--remotes"))
    unmerged = Unmerged(repo)
    unmerged.commits(targets[0], tips[:4])
    assert unmerged.count_ahead(targets, tips) == expected


@replays
@pytest.mark.parametrize("name", ["app.txt", "moved.txt"])
def test_only_the_right_guess_is_replayed(project, monkeypatch, tmp_path, name):
    """Each commit on main edits the branch's file, so each may be the squash."""
    monkeypatch.setattr(search, "_FAR", 0)
    tip = project.branch("fix", {"app.txt": edited(1)})
    if name != "app.txt":
        project.advance({"app.txt": None, name: LINES, "lib.txt": f"uses {name}\n"})
    for line in (20, 25, 30):
        project.advance({name: edited(line, text=(project.root / name).read_text())})
    landing = project.squash("fix")
    project.advance({name: edited(35, text=(project.root / name).read_text())})
    log = tmp_path / "replays"
    shim(monkeypatch, "git", f'case "$*" in *merge-tree*) tee -a {log} | "$REAL" "$@";; *) exec "$REAL" "$@";; esac')
    target = Target("main", project.git("rev-parse", "main"), "main")
    assert prove(Repo.containing(str(project.root)), [target], [tip])[tip].commit == landing
    assert len(log.read_text().splitlines()) == 1


def test_young_branches_cost_one_walk_of_the_history(project, monkeypatch, tmp_path):
    project.landed_branch("fix")
    project.branch("live", {"new.txt": "new"})
    project.git("branch", "merged", "main~")
    log = tmp_path / "git-calls"
    shim(monkeypatch, "git", f'echo "$*" >>{log}; exec "$REAL" "$@"')
    assert "1 commit ahead" in project.scan("--offline").text("live")
    calls = log.read_text()
    assert calls.count("--max-count") + calls.count("rev-list") == 1


@replays
def test_a_squash_is_found_among_likelier_commits_when_part_of_it_landed_first(project):
    """Each later commit grows one of the files by as much as the branch did, and the squash does not."""
    project.branch("fix", {"app.txt": edited(1, 5), "lib.txt": edited(1, 5)})
    project.advance({"app.txt": edited(1), "lib.txt": edited(1)})
    landing = project.squash("fix")
    for line in range(10, 40, 6):
        app, lib = ((project.root / name).read_text() for name in ("app.txt", "lib.txt"))
        project.advance({"app.txt": edited(line, line + 2, text=app), "lib.txt": edited(line, text=lib)})
    assert project.scan("--offline").find("fix")["landed_as"] == landing
