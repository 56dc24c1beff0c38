"""What a forge says about a branch, and the one way that we ask it."""

from __future__ import annotations

import json
from functools import partial
from typing import Any, Iterator, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.git import clean_environment
from sweepkit.host.network import hosts, watching
from sweepkit.host.network.patience import FORGE, Route

BRANCHES_A_REQUEST = 50
MOST_PAGES = 10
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
    """The answer's data, and what went wrong with part of it. Raises if there is no data at all."""
    program = project.program
    argv = [program, "api", "graphql", "--hostname", project.host, "-f", f"query={query}"]
    run = partial(watching.run, argv, _quiet_environment(), "/", ())
    result = hosts.ask(Route("https", project.host, "", FORGE), project.path, run)
    if program == "gh" and result.code == _GH_LOGGED_OUT:
        raise SweepkitError("gh is logged out (gh auth login)")
    data = _data_in(result.out)
    if result.code == 0:
        if not data:
            raise SweepkitError(f"{program} failed: it gave no data")
        return data, ""
    if not data:
        raise SweepkitError(f"{program} failed: {result.complaint}")
    return data, f"{program} failed in part: {result.complaint}"


def _quiet_environment() -> dict[str, str]:
    environment = clean_environment()
    for name in _FORCING_COLOUR:
        environment.pop(name, None)
    environment.update(_QUIET)
    return environment


def _data_in(answer: bytes) -> dict[str, Any] | None:
    """An answer is {"data": {...}} even after a partial failure. But a 502 may be HTML."""
    try:
        data = json.loads(answer)["data"]
    except (ValueError, KeyError, TypeError):
        return None
    if not isinstance(data, dict):
        return None
    return data


def quoted(value: str) -> str:
    """A GraphQL string literal."""
    return json.dumps(value, ensure_ascii=False)


def next_cursor(connection: Any) -> str | None:
    """Where the next page starts, or None on the last one.

    A connection is GraphQL's page of a list: {"nodes": [...], "pageInfo": {...}}.
    """
    page = connection.get("pageInfo") or {}
    if not page.get("hasNextPage"):
        return None
    return str(page["endCursor"])


def nodes_of(connection: Any) -> Iterator[Any]:
    """The entries of a page, without the nulls that stand for those we may not see."""
    return filter(None, connection.get("nodes") or [])
