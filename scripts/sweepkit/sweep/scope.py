"""What a sweep covers, from the folders that the user gave."""

from __future__ import annotations

import stat
from typing import Iterator, NamedTuple, Sequence

from sweepkit.core.scans import IDLE_DAYS, Project, Scope
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import fs
from sweepkit.host.paths import current_directory, distinct, identity
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.sweep.details import Failure
from sweepkit.sweep.discovery import checkouts_as_found, repositories_under


class Request(NamedTuple):
    repos: Sequence[str]
    under: Sequence[str]
    offline: bool
    keep: Sequence[str] = ()
    idle_days: float = IDLE_DAYS
    kinds: Sequence[str] = ()  # empty for all
    skipped_kinds: Sequence[str] = ()
    is_saved: bool = False  # its plan then sets aside what undo has restored


def scope_of(request: Request) -> tuple[Scope, list[Failure]]:
    """Returns the scope, and the folders that could not be looked at."""
    failures: list[Failure] = []
    named = _named_projects(request, failures)
    discovered = _discovered_projects(request.under, failures)
    return _scope(request, _once_each(named + discovered), named), failures


def scopes_as_found(request: Request) -> Iterator[Scope]:
    """An offline scope for each repository in turn, which need not wait for the search to end."""
    named = _named_projects(request, [])
    offline = request._replace(offline=True)
    for project in named:
        yield _scope(offline, [project], named)
    named_git_dirs = {project.git_dir for project in named}
    for top in request.under:
        for git_dir, checkout in checkouts_as_found(fs.real_path(top)):
            if Repo(git_dir).root == checkout and git_dir not in named_git_dirs:
                yield _scope(offline, [Project(git_dir, checkout, is_named=False)], named)


def _scope(request: Request, projects: Sequence[Project], named: Sequence[Project]) -> Scope:
    current = [project.checkout for project in named]
    working_directory = current_directory()
    if working_directory:
        current.append(working_directory)
    return Scope(projects, request.offline, tuple(current), request.keep, request.idle_days)


def _named_projects(request: Request, failures: list[Failure]) -> list[Project]:
    folders = distinct(request.repos)
    is_default = not request.repos and not request.under
    if is_default:
        folders = ["."]
    projects = []
    for folder in folders:
        try:
            repo = Repo.containing(folder)
            projects.append(Project(repo.git_dir, checkout_top(folder) or repo.root, is_named=True))
        except EXPECTED as error:
            if is_default and "is not a git repository" in str(error):
                continue  # outside a repository, a sweep covers only the machine
            failures.append(Failure(fs.absolute_path(folder), "repository", explain(error)))
    return projects


def _discovered_projects(tops: Sequence[str], failures: list[Failure]) -> list[Project]:
    projects = []
    unreadable: dict[str, str] = {}
    for top in tops:
        if not _may_be_folder(top):
            raise SweepkitError(f"{top} is not a folder; pass one that holds repositories with --under")
        discovered = repositories_under(fs.real_path(top))
        for git_dir, checkout in discovered.checkouts.items():
            projects.append(Project(git_dir, checkout, is_named=False))
        unreadable.update(discovered.unreadable)
    for folder in distinct(unreadable):
        failures.append(Failure(folder, "discovery", unreadable[folder]))
    return projects


def _may_be_folder(path: str) -> bool:
    try:
        return stat.S_ISDIR(fs.target_status(path).st_mode)
    except PermissionError:  # the search will report it
        return True
    except OSError:
        return False


def _once_each(projects: Sequence[Project]) -> list[Project]:
    """Keeps the first project of each git folder, however the others spell that folder."""
    first: dict[object, Project] = {}
    for project in projects:
        first.setdefault(identity(project.git_dir) or project.git_dir, project)
    return list(first.values())
