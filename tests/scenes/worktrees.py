from scenes import Scene
from support.project import write

OFFLINE = ["worktrees", "--offline"]


def worktree(stage):
    write(stage.project.landed_worktree("fix"), {".env": "SECRET=1\n", "notes/deep/x": "mine"})
    stage.project.git("config", "branch.fix.description", "mine")
    return Scene(OFFLINE, [{"kind": "worktree", "branch": "fix"}])


def branch(stage):
    stage.project.landed_branch("fix")
    return Scene(OFFLINE, [{"kind": "branch", "branch": "fix"}])


def remote_branch(stage):
    stage.project.landed_branch("fix", push=True)
    return Scene(["worktrees"], [{"kind": "remote-branch", "branch": "fix"}])


def stray_dir(stage):
    folder = stage.project.root / ".claude/worktrees/lost"
    write(folder, {"a": "a", "deep/b": "b"})
    return Scene(OFFLINE, [{"kind": "stray-dir", "path": str(folder)}])
