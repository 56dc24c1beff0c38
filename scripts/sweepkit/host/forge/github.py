"""GitHub, by one GraphQL field per branch. `gh pr view` reads `123` as a number, and `gh pr list` cuts silently."""

from __future__ import annotations

from typing import Any, Iterator, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.forge.model import MOST_PAGES, Project, PullRequest, graphql, next_cursor, quoted

_FIELDS = (
    "nodes { number state headRefOid baseRefName mergeCommit { oid } headRepositoryOwner { login } } "
    "pageInfo { hasNextPage endCursor }"
)


def pull_requests(project: Project, branches: Sequence[str], problems: list[str]) -> Iterator[PullRequest]:
    for branch, node in _nodes(project, "headRefName: {}", branches, problems):
        yield _pull_request(branch, node)


def pull_requests_into(project: Project, branches: Sequence[str], problems: list[str]) -> Iterator[PullRequest]:
    for branch, node in _nodes(project, "baseRefName: {}, states: OPEN", branches, problems):
        yield _pull_request(node.get("baseRefName", branch), node)


def _nodes(project: Project, condition: str, branches: Sequence[str], problems: list[str]) -> Iterator[tuple[str, Any]]:
    """`condition` has a place for the name of a branch."""
    cursors = dict.fromkeys(branches, "")
    for _ in range(MOST_PAGES):
        data, problem = graphql(project, _query(project, condition, cursors))
        if not data.get("repository"):
            raise SweepkitError(problem or f"gh cannot see {project.path}")
        problems += [problem] if problem else []
        asked, cursors = list(cursors), {}
        for number, branch in enumerate(asked):
            connection = data["repository"].get(f"b{number}")
            if not connection:
                problems.append(problem or "gh left out part of its answer")
                continue
            yield from ((branch, node) for node in connection.get("nodes") or [] if node)
            if cursor := next_cursor(connection):
                cursors[branch] = cursor
        if not cursors:
            return
    problems.append(f"only the newest pull requests for {', '.join(cursors)} were read")


def _query(project: Project, condition: str, cursors: dict[str, str]) -> str:
    fields = []
    for number, (branch, cursor) in enumerate(cursors.items()):
        page = f"first: 100, after: {quoted(cursor)}" if cursor else "first: 20"
        order = "orderBy: {field: CREATED_AT, direction: DESC}"
        fields.append(f"b{number}: pullRequests({condition.format(quoted(branch))}, {page}, {order}) {{ {_FIELDS} }}")
    owner, _, name = project.path.partition("/")
    return f"query {{ repository(owner: {quoted(owner)}, name: {quoted(name)}) {{ {' '.join(fields)} }} }}"


def _pull_request(branch: str, node: Any) -> PullRequest:
    return PullRequest(
        label=f"#{node['number']}",
        branch=branch,
        state=node["state"].lower(),
        head=node.get("headRefOid") or "",
        merge_commit=(node.get("mergeCommit") or {}).get("oid") or "",
        head_owner=(node.get("headRepositoryOwner") or {}).get("login") or "",
    )
