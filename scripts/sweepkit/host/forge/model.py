"""What a forge says about a branch, and the one way that we ask it."""

from __future__ import annotations

import json
from typing import Any, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import programs
from sweepkit.host.git import clean_environment

BRANCHES_A_REQUEST = 50
MOST_PAGES = 10
_SECONDS = 60.0
_QUIET = {
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GLAB_CHECK_UPDATE": "false",
    "GLAB_SEND_TELEMETRY": "false",
    "NO_COLOR": "1",
}
_FORCING_COLOUR = ("CLICOLOR_FORCE", "GH_FORCE_TTY")
_GH_LOGGED_OUT = 4


class Project(NamedTuple):
    program: str  # "gh" or "glab"
    host: str
    path: str  # OWNER/NAME; on GitLab the owner may be a nested group

    @property
    def owner(self) -> str:
        return self.path.rpartition("/")[0]


class PullRequest(NamedTuple):
    label: str  # "#12", or "!12" on GitLab
    branch: str  # the one that was asked about
    state: str  # "open", "closed" or "merged"
    head: str
    merge_commit: str
    head_owner: str  # "" when the fork has been deleted


class Dependents(NamedTuple):
    """The open pull requests whose base is a branch. Deleting the branch would close them."""

    labels: Sequence[str] = ()
    unchecked: str | None = None  # why there may be others


def graphql(project: Project, query: str) -> tuple[Any, str]:
    """The answer's data, and what went wrong with part of it. Raises when there is no data at all."""
    env = {key: value for key, value in clean_environment().items() if key not in _FORCING_COLOUR}
    argv = [project.program, "api", "graphql", "--hostname", project.host, "-f", f"query={query}"]
    result = programs.run(argv, {**env, **_QUIET}, cwd="/", timeout=_SECONDS)
    if project.program == "gh" and result.code == _GH_LOGGED_OUT:
        raise SweepkitError("gh is logged out (gh auth login)")
    try:
        data = json.loads(result.out)["data"]  # partial errors exit 1 with usable JSON; a 502 may be HTML
    except (ValueError, KeyError, TypeError):
        data = None
    if not data or not isinstance(data, dict):
        raise SweepkitError(f"{project.program} failed: {result.complaint if result.code else 'it gave no data'}")
    return data, f"{project.program} failed in part: {result.complaint}" if result.code else ""


def quoted(value: str) -> str:
    """A GraphQL string literal."""
    return json.dumps(value, ensure_ascii=False)


def next_cursor(connection: Any) -> str | None:
    page = connection.get("pageInfo") or {}
    return str(page["endCursor"]) if page.get("hasNextPage") else None
