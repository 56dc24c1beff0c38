import shutil

import pytest

from support.project import Project, git, write
from sweepkit.host import port_registry
from sweepkit.host.agents.sessions import find_session
from sweepkit.kinds.worktrees import abandoned

PLACES = [
    ("CODEX_HOME", "moved/worktrees/a1b2/app"),
    ("CODEX_HOME", ".codex/worktrees/a1b2/app"),
    ("CLAUDE_CONFIG_DIR", "moved/worktrees/app/old"),
    ("UNRELATED", ".claude-worktrees/app/old"),
    ("UNRELATED", ".superset/worktrees/app/alice/fix/login"),
    ("UNRELATED", ".superset/worktrees/0b9e-41c7/alice/login"),
]


def strays(project):
    return [item["path"] for item in project.scan("--offline").items if item["kind"] == "stray-dir"]


def forget(worktree):
    shutil.rmtree(git(worktree, "rev-parse", "--git-dir"))


@pytest.mark.parametrize(("variable", "place"), PLACES)
def test_strays_and_abandoned_worktrees_are_sought_in_the_same_places(project, home, monkeypatch, variable, place):
    monkeypatch.setenv(variable, str(home / "moved"))
    tree = project.worktree("old", home / place)
    forget(tree)
    assert strays(project) == [str(tree)]
    assert abandoned.find() == {}
    shutil.rmtree(project.root)
    assert list(abandoned.find()) == [str(tree)]


def test_a_folder_that_leads_to_a_checkout_is_not_a_stray(project, home):
    folder = home / ".superset/worktrees/app"
    project.worktree("plain", folder / "plain")
    project.worktree("alice/live", folder / "alice/live")
    Project.local(home / "other/app").worktree("bob/live", folder / "bob/live")
    old = project.worktree("carol/old", folder / "carol/old")
    forget(old)
    write(folder, {"alice/drafts/file": "x"})
    assert strays(project) == [str(old)]


def test_nothing_inside_a_living_checkout_is_a_stray(project, home):
    live = project.worktree("live", home / ".superset/worktrees/app/live")
    write(live, {"build/copy/.git": f"gitdir: {project.root}/.git/worktrees/gone\n"})
    write(live, {"build/fixture/.git": f"gitdir: {home}/gone/.git/worktrees/gone\n"})
    other = Project.local(home / ".superset/worktrees/other")
    write(other.root, {"src/file": "x"})
    project.worktree("guest", other.root / "guest")
    assert strays(project) == []
    assert abandoned.find() == {}


def test_ports_and_sessions_follow_the_config_folder(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    row = "## Held\n| {} | session | /work |\n"
    write(home, {"moved/port-registry.md": row.format(3000), ".claude/port-registry.md": row.format(3001)})
    write(home, {"moved/projects/app/moved-session.jsonl": '{"cwd": "/work"}'})
    assert [held.port for held in port_registry.read_held_ports()] == [3000, 3001]
    assert find_session("claude-code", "moved-session", "").project == "/work"
