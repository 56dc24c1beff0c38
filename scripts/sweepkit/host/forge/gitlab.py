"""GitLab, by one GraphQL query for many branches."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.forge.model import MOST_PAGES, Project, PullRequest, graphql, next_cursor, quoted

_FIELDS = (
    "nodes { iid state sourceBranch targetBranch diffHeadSha mergeCommitSha sourceProject { fullPath } } "
    "pageInfo { hasNextPage endCursor }"
)


def pull_requests(project: Project, branches: Sequence[str], problems: list[str]) -> Iterator[PullRequest]:
    for node in _nodes(project, "sourceBranches", branches, problems):
        yield _merge_request(node["sourceBranch"], node)


def pull_requests_into(project: Project, branches: Sequence[str], problems: list[str]) -> Iterator[PullRequest]:
    """In every state, since `state: opened` leaves out one that is being merged."""
    for node in _nodes(project, "targetBranches", branches, problems):
        yield _merge_request(node["targetBranch"], node)


def _nodes(project: Project, side: str, branches: Sequence[str], problems: list[str]) -> Iterator[Any]:
    arguments = f"{side}: [{', '.join(map(quoted, branches))}], first: 100"
    after = ""
    for _ in range(MOST_PAGES):
        requests = f"mergeRequests({arguments}{after}) {{ {_FIELDS} }}"
        data, problem = graphql(project, f"query {{ project(fullPath: {quoted(project.path)}) {{ {requests} }} }}")
        if not data.get("project"):
            raise SweepkitError(problem or f"glab cannot see {project.path} (glab auth login)")
        problems += [problem] if problem else []
        connection = data["project"].get("mergeRequests")
        if not connection:
            raise SweepkitError(problem or f"glab cannot see the merge requests of {project.path}")
        yield from (node for node in connection.get("nodes") or [] if node)
        cursor = next_cursor(connection)
        if not cursor:
            return
        after = f", after: {quoted(cursor)}"
    problems.append("only the newest merge requests were read")


def _merge_request(branch: str, node: Any) -> PullRequest:
    return PullRequest(
        label=f"!{node['iid']}",
        branch=branch,
        state=node["state"] if node["state"] in ("merged", "closed") else "open",  # "locked" is one being merged
        head=node.get("diffHeadSha") or "",
        merge_commit=node.get("mergeCommitSha") or "",
        head_owner=((node.get("sourceProject") or {}).get("fullPath") or "").rpartition("/")[0],
    )
