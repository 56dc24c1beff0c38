"""Finding a repository's forges from its remotes, and asking them about branches."""

from __future__ import annotations

from typing import Callable, Iterator, List, Sequence

from sweepkit.errors import EXPECTED, explain
from sweepkit.host import remote
from sweepkit.host.forge import github, gitlab
from sweepkit.host.forge.address import address_of, is_public, project_at
from sweepkit.host.forge.model import BRANCHES_A_REQUEST, Dependents, Project, PullRequest
from sweepkit.host.network.hosts import Unanswered, note_offline
from sweepkit.host.repo import REMOTES, Config, Repo

Reader = Callable[[Project, Sequence[str], List[str]], Iterator[PullRequest]]

_BY_HEAD: dict[str, Reader] = {"gh": github.pull_requests, "glab": gitlab.pull_requests}
_BY_BASE: dict[str, Reader] = {
    "gh": github.pull_requests_into,
    "glab": gitlab.pull_requests_into,
}


class Forges:
    """The forges that a repository's remotes are on."""

    def __init__(self, repo: Repo, config: Config) -> None:
        self._repo = repo
        self._config = config
        self._projects: dict[str, Project] = {}  # by remote
        self.unknown_hosts: dict[str, str] = {}  # by remote; one that is a folder has neither
        for name in config.remotes:
            used_url = remote.url(repo, name)
            configured_url = config.all(f"remote.{name}.url")[0]
            project = _first_project([used_url, configured_url])
            address = address_of(used_url) or address_of(configured_url)
            if project:
                self._projects[name] = project
            elif address:
                self.unknown_hosts[name] = address.host

    @property
    def owners(self) -> set[str]:
        return {project.owner.lower() for project in self._projects.values()}

    def pull_requests_from(self, branches: Sequence[str]) -> tuple[list[PullRequest], list[str]]:
        """The pull requests that could be read, and what went wrong.

        A name also matches the branches of other people's forks. A forge that does not answer is left out of
        what went wrong, since a scan names it once for all repositories.
        """
        pulls: list[PullRequest] = []
        problems: list[str] = []
        for project in dict.fromkeys(self._projects.values()):
            try:
                _read(_BY_HEAD, project, self._names_to_send(project, branches), pulls, problems)
            except Unanswered as error:
                note_offline(self._repo.root, error)
        return pulls, list(dict.fromkeys(problems))

    def dependents(self, remote_name: str, branches: Sequence[str]) -> dict[str, Dependents]:
        """The open requests into each branch, at the place that a push to this remote goes to."""
        project = self._project_pushed_to(remote_name)
        if project is None:
            unknown = Dependents(unchecked=f"{remote_name} is on no known forge")
            return dict.fromkeys(branches, unknown)
        problems: list[str] = []
        labels: dict[str, list[str]] = {branch: [] for branch in branches}
        pulls: list[PullRequest] = []
        try:
            _read(_BY_BASE, project, branches, pulls, problems)
        except Unanswered as error:
            problems.append(str(error))
        for pull in pulls:
            if pull.state == "open" and pull.branch in labels:
                labels[pull.branch].append(pull.label)
        unchecked = "; ".join(dict.fromkeys(problems)) or None
        return {branch: Dependents(labels[branch], unchecked) for branch in labels}

    def _project_pushed_to(self, remote_name: str) -> Project | None:
        configured_urls = self._config.all(f"remote.{remote_name}.pushurl")
        if not configured_urls:
            configured_urls = self._config.all(f"remote.{remote_name}.url")
        return _first_project(remote.push_urls(self._repo, remote_name) + configured_urls[:1])

    def _names_to_send(self, project: Project, branches: Sequence[str]) -> Sequence[str]:
        """The branches that this project's forge may be asked about.

        A private repository may follow a public one, which is told only names that it already has.
        """
        if not is_public(project) or not self._is_private():
            return branches
        remotes = [name for name, other in self._projects.items() if other.host == project.host]
        tracking_refs = self._repo.refs(REMOTES)
        already_there = []
        for branch in branches:
            if any(f"{REMOTES}{name}/{branch}" in tracking_refs for name in remotes):
                already_there.append(branch)
        return already_there

    def _is_private(self) -> bool:
        """Whether the main remote is on a host other than the public forges."""
        main_remote = self._config.remotes[0]
        if main_remote in self._projects:
            return not is_public(self._projects[main_remote])
        return main_remote in self.unknown_hosts


def _first_project(urls: Sequence[str]) -> Project | None:
    """The project of the first URL that is on a known forge.

    Callers put the URL that git uses first. Where that is a mirror's, the one in the config still
    names the forge.
    """
    for url in urls:
        project = project_at(url)
        if project:
            return project
    return None


def _read(
    readers: dict[str, Reader],
    project: Project,
    branches: Sequence[str],
    pulls: list[PullRequest],
    problems: list[str],
) -> None:
    """Adds to `pulls` whatever can be read. A failure is added to `problems`, but Unanswered is raised."""
    read = readers[project.program]
    try:
        for start in range(0, len(branches), BRANCHES_A_REQUEST):
            batch = branches[start : start + BRANCHES_A_REQUEST]
            for pull in read(project, batch, problems):
                pulls.append(pull)  # one by one, so that a later failure does not lose an open one
    except Unanswered:
        raise
    except EXPECTED as error:
        problems.append(explain(error))
    except (KeyError, TypeError, AttributeError):
        problems.append(f"{project.program} gave an answer in an unknown shape")
