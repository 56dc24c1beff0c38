"""Asking GitHub, in a GraphQL query with one field for each branch.

The simpler commands will not do: `gh pr view` takes a branch `123` for a number, and `gh pr list`
cuts its answer short without saying so.
"""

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
    "nodes { number state headRefOid baseRefName mergeCommit { oid } "
    "headRepositoryOwner { login } } pageInfo { hasNextPage endCursor }"
)
_NEWEST_FIRST = "orderBy: {field: CREATED_AT, direction: DESC}"


def pull_requests(
    project: Project,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[PullRequest]:
    """The pull requests from these branches. What could not be read is added to `problems`."""
    for branch, node in _nodes(project, "headRefName: {}", branches, problems):
        yield _pull_request(branch, node)


def pull_requests_into(
    project: Project,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[PullRequest]:
    """The open pull requests whose base is one of these branches."""
    for branch, node in _nodes(project, "baseRefName: {}, states: OPEN", branches, problems):
        yield _pull_request(node.get("baseRefName", branch), node)


def _nodes(
    project: Project,
    condition: str,
    branches: Sequence[str],
    problems: list[str],
) -> Iterator[tuple[str, Any]]:
    """(branch, node) for each pull request that meets `condition`, which has {} for the branch."""
    cursors = dict.fromkeys(branches, "")  # for each branch that has a page left to read
    for _ in range(MOST_PAGES):
        data, problem = graphql(project, _query(project, condition, cursors))
        if not data.get("repository"):
            raise SweepkitError(problem or f"gh cannot see {project.path}")
        if problem:
            problems.append(problem)
        next_cursors = {}
        for number, branch in enumerate(cursors):
            connection = data["repository"].get(f"b{number}")
            if not connection:
                problems.append(problem or "gh left out part of its answer")
                continue
            for node in nodes_of(connection):
                yield branch, node
            cursor = next_cursor(connection)
            if cursor:
                next_cursors[branch] = cursor
        if not next_cursors:
            return
        cursors = next_cursors
    problems.append(f"only the newest pull requests for {', '.join(cursors)} were read")


def _query(project: Project, condition: str, cursors: dict[str, str]) -> str:
    """The fields are named b0, b1 and so on, in the order of the branches."""
    fields = []
    for number, (branch, cursor) in enumerate(cursors.items()):
        page = "first: 20"
        if cursor:
            page = f"first: 100, after: {quoted(cursor)}"
        arguments = f"{condition.format(quoted(branch))}, {page}, {_NEWEST_FIRST}"
        fields.append(f"b{number}: pullRequests({arguments}) {{ {_FIELDS} }}")
    owner, _, name = project.path.partition("/")
    repository = f"repository(owner: {quoted(owner)}, name: {quoted(name)})"
    return f"query {{ {repository} {{ {' '.join(fields)} }} }}"


def _pull_request(branch: str, node: Any) -> PullRequest:
    merge_commit = node.get("mergeCommit") or {}
    head_owner = node.get("headRepositoryOwner") or {}
    return PullRequest(
        label=f"#{node['number']}",
        branch=branch,
        state=node["state"].lower(),
        head=node.get("headRefOid") or "",
        merge_commit=merge_commit.get("oid") or "",
        head_owner=head_owner.get("login") or "",
    )
