"""GitLab, by one GraphQL query for many source branches."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.forge.model import MOST_PAGES, Project, PullRequest, graphql, next_cursor, quoted

_FIELDS = (
    "nodes { iid state sourceBranch diffHeadSha mergeCommitSha sourceProject { fullPath } } "
    "pageInfo { hasNextPage endCursor }"
)


def pull_requests(project: Project, branches: Sequence[str], problems: list[str]) -> Iterator[PullRequest]:
    arguments = f"sourceBranches: [{', '.join(map(quoted, branches))}], first: 100"
    after = ""
    for _ in range(MOST_PAGES):
        requests = f"mergeRequests({arguments}{after}) {{ {_FIELDS} }}"
        data, problem = graphql(project, f"query {{ project(fullPath: {quoted(project.path)}) {{ {requests} }} }}")
        if not data.get("project"):
            raise SweepkitError(problem or f"glab cannot see {project.path} (glab auth login)")
        problems += [problem] if problem else []
        connection = data["project"].get("mergeRequests") or {}
        yield from (_merge_request(node) for node in connection.get("nodes") or [] if node)
        cursor = next_cursor(connection)
        if not cursor:
            return
        after = f", after: {quoted(cursor)}"
    problems.append("only the newest merge requests were read")


def _merge_request(node: Any) -> PullRequest:
    return PullRequest(
        label=f"!{node['iid']}",
        branch=node["sourceBranch"],
        state=node["state"] if node["state"] in ("merged", "closed") else "open",  # "locked" is one being merged
        head=node.get("diffHeadSha") or "",
        merge_commit=node.get("mergeCommitSha") or "",
        head_owner=((node.get("sourceProject") or {}).get("fullPath") or "").rpartition("/")[0],
    )
