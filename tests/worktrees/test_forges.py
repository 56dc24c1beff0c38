import json
import os
import shutil

import pytest

from support.forge import GitHub
from support.project import edited, write
from support.tools import need, shim


def point_at(project, url):
    """The remote has a forge's address, which git rewrites to the local origin."""
    project.git("remote", "set-url", "origin", url)
    project.git("config", f"url.{project.origin}.insteadOf", url)


@pytest.fixture
def github(project, home, monkeypatch, tmp_path_factory):
    need("gh")
    socket = str(tmp_path_factory.mktemp("s") / "s")  # a socket's path must be short
    server = GitHub(socket)
    write(home, {".config/gh/config.yml": f'version: "1"\nhttp_unix_socket: {socket}\n'})
    monkeypatch.setenv("GH_TOKEN", "test")
    point_at(project, "https://github.localhost/acme/app.git")
    yield server
    server.shutdown()
    server.server_close()


def land_with_changes(project, name):
    """As when a conflict is resolved while merging: no replay can prove it."""
    tip = project.branch(name, {"app.txt": edited(5)})
    return tip, project.advance({"app.txt": edited(5).replace("edited", "reworded")})


def test_a_merged_pull_request_proves_its_head_and_nothing_later(project, github):
    tip, landing = land_with_changes(project, "123")
    github.add("123", "MERGED", tip, landing)
    assert project.scan("--offline").verdict("123") == ("blocked", "not-landed")
    assert github.queries == []
    plan = project.scan()
    assert plan.verdict("123") == ("safe", "pr-merged") and landing[:10] in plan.text("123")
    project.branch("123")
    assert project.scan().verdict("123") == ("blocked", "not-landed")
    project.git("branch", "-f", "123", tip)
    assert plan.apply().summary["done"] == 1


def test_a_tip_behind_the_pull_requests_head(project, github):
    tip, landing = land_with_changes(project, "fix")
    github.add("fix", "MERGED", project.branch("fix"), landing)
    project.git("branch", "-f", "fix", tip)
    assert project.scan().verdict("fix") == ("safe", "pr-merged")


def test_a_merge_commit_that_is_not_on_a_target(project, github):
    github.add("fix", "MERGED", project.branch("fix"), project.branch("another-feature"))
    assert project.scan().verdict("fix") == ("blocked", "not-landed")


def test_a_name_reused_after_its_pull_request_merged(project, github):
    github.add("fix", "MERGED", *land_with_changes(project, "fix"))
    project.git("branch", "-D", "fix")
    project.branch("fix")
    assert project.scan().verdict("fix") == ("blocked", "not-landed")


def test_open_and_closed_pull_requests(project, github):
    github.add("open", "OPEN", project.landed_branch("open"))
    github.add("closed", "CLOSED", project.branch("closed"))
    github.add("closed-but-landed", "CLOSED", project.landed_branch("closed-but-landed"))
    project.landed_branch("common-name")
    github.add("common-name", "OPEN", "f" * 40, owner="a-stranger")
    plan = project.scan()
    assert plan.verdict("open") == ("blocked", "open-pr")
    assert plan.verdict("closed") == ("blocked", "closed-pr")
    assert plan.verdict("closed-but-landed")[0] == plan.verdict("common-name")[0] == "safe"


def test_a_pull_request_opened_since_the_scan_stops_the_apply(project, github):
    tip = project.landed_branch("fix")
    plan = project.scan()
    github.add("fix", "OPEN", tip)
    assert "#1 is open" in plan.apply(expect=1).out


def test_branches_are_asked_in_batches_and_pages_are_followed(project, github):
    github.add('q"uote', "OPEN", project.landed_branch('q"uote'))
    for _ in range(30):
        github.add('q"uote', "CLOSED", "f" * 40, owner=None)
    project.git("update-ref", "--stdin", stdin="".join(f"create refs/heads/b{n} HEAD\n" for n in range(60)).encode())
    assert project.scan().verdict('q"uote') == ("blocked", "open-pr")
    assert len(github.queries) == 3


def test_a_partial_error_keeps_the_usable_part(project, github):
    github.add("fix", "OPEN", project.landed_branch("fix"))
    github.reply = lambda data: (200, json.dumps({"data": data, "errors": [{"message": "Something timed out"}]}))
    plan = project.scan()
    assert plan.verdict("fix") == ("blocked", "open-pr") and "Something timed out" in plan.notices


@pytest.mark.parametrize(
    ("fault", "words"), [("502", "502"), ("logged-out", "logged out"), ("missing", "not installed")]
)
def test_without_the_forge_the_offline_proofs_stand(project, github, monkeypatch, home, fault, words):
    project.landed_branch("fix")
    github.reply = lambda _: (502, "<html>Bad gateway</html>")
    if fault == "logged-out":
        monkeypatch.delenv("GH_TOKEN")
    elif fault == "missing":
        os.symlink(shutil.which("git"), home / "git")
        monkeypatch.setenv("PATH", str(home))
    plan = project.scan()
    assert plan.verdict("fix")[0] == "safe"
    assert len(plan.data["notices"]) == 1 and words in plan.notices


def test_gitlab(project, monkeypatch, home):
    point_at(project, "git@gitlab.example.com:group/sub/app.git")
    tip, landing = land_with_changes(project, "merged")
    requests = [
        ("merged", "merged", tip, landing),
        ("open", "opened", project.landed_branch("open"), None),
        ("nulls", "merged", None, None),
    ]
    project.branch("nulls")
    nodes = [
        {"iid": "7", "sourceBranch": name, "state": state, "diffHeadSha": head, "mergeCommitSha": merge}
        for name, state, head, merge in requests
    ]
    write(home, {"answer": json.dumps({"data": {"project": {"mergeRequests": {"nodes": nodes, "pageInfo": {}}}}})})
    shim(monkeypatch, "glab", f'echo "$*" > {home}/asked; cat {home}/answer')
    plan = project.scan()
    assert [plan.verdict(name)[1] for name in ("merged", "open", "nulls")] == ["pr-merged", "open-pr", "not-landed"]
    assert (
        '--hostname gitlab.example.com -f query=query { project(fullPath: "group/sub/app")'
        in (home / "asked").read_text()
    )
