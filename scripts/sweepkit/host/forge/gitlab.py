"""Asking GitLab, in one GraphQL query for many branches."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.forge.model import (
    MOST_PAGES,
    Project,
    PullRequest,
    graphql,
    next_cursor,
    nodes_of,
    quoted,
)

_FIELDS = (
    "nodes { iid state sourceBranch targetBranch diffHeadSha mergeCommitSha "
    "sourceProject { fullPath } } pageInfo { hasNextPage endCursor }"
)


def pull_requests(
    project: Project,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[PullRequest]:
    """The merge requests from these branches. What could not be read is added to `problems`."""
    for node in _nodes(project, "sourceBranches", branches, problems):
        yield _merge_request(node["sourceBranch"], node)


def pull_requests_into(
    project: Project,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[PullRequest]:
    """The merge requests whose target is one of these branches.

    They come in every state, since `state: opened` leaves out one that is being merged.
    """
    for node in _nodes(project, "targetBranches", branches, problems):
        yield _merge_request(node["targetBranch"], node)


def _nodes(
    project: Project,
    side: str,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[Any]:
    """The merge requests that have one of the branches on this side, page after page."""
    arguments = f"{side}: [{', '.join(map(quoted, branches))}], first: 100"
    after = ""
    for _ in range(MOST_PAGES):
        requests = f"mergeRequests({arguments}{after}) {{ {_FIELDS} }}"
        query = f"query {{ project(fullPath: {quoted(project.path)}) {{ {requests} }} }}"
        data, problem = graphql(project, query)
        if not data.get("project"):
            raise SweepkitError(problem or f"glab cannot see {project.path} (glab auth login)")
        if problem:
            problems.append(problem)
        connection = data["project"].get("mergeRequests")
        if not connection:
            raise SweepkitError(problem or f"glab cannot see the merge requests of {project.path}")
        yield from nodes_of(connection)
        cursor = next_cursor(connection)
        if not cursor:
            return
        after = f", after: {quoted(cursor)}"
    problems.append("only the newest merge requests were read")


def _merge_request(branch: str, node: Any) -> PullRequest:
    state = node["state"]
    if state not in ("merged", "closed"):
        state = "open"  # it is "opened", or "locked" while it is being merged
    source_project = node.get("sourceProject") or {}
    source_path = source_project.get("fullPath") or ""
    return PullRequest(
        label=f"!{node['iid']}",
        branch=branch,
        state=state,
        head=node.get("diffHeadSha") or "",
        merge_commit=node.get("mergeCommitSha") or "",
        head_owner=source_path.rpartition("/")[0],
    )
