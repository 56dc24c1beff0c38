"""Finding a repository's forges from its remotes, and asking them about branches."""

from __future__ import annotations

import os
import re
from typing import Sequence

from sweepkit.errors import EXPECTED, explain
from sweepkit.host import remote
from sweepkit.host.forge import github, gitlab
from sweepkit.host.forge.model import BRANCHES_A_REQUEST, Project, PullRequest
from sweepkit.host.repo import Config, Repo

_URL = re.compile(r"[a-z+]+://(?:[^/]*@)?([\w.-]+)(?::\d*)?/(.+)|(?:[^/]*@)?([\w.-]+):(?!//)(.+)")
_READERS = {"gh": github.pull_requests, "glab": gitlab.pull_requests}


def project_at(url: str) -> Project | None:
    match = _URL.fullmatch(url)
    if not match:
        return None
    host = (match[1] or match[3]).lower()
    path = re.sub(r"\.git$", "", (match[2] or match[4]).strip("/"))
    if "/" not in path:
        return None
    for program, name, variable in (("gh", "github", "GH_HOST"), ("glab", "gitlab", "GITLAB_HOST")):
        # People with two accounts use ssh aliases such as github.com-work.
        if re.fullmatch(rf"((ssh|altssh|www)\.)?{name}(\.com)?([-_][\w-]+)?", host):
            return Project(program, f"{name}.com", path)
        if host.startswith(f"{name}.") or host == os.environ.get(variable, "").rpartition("/")[2].lower():
            return Project(program, host, path)
    return None


def projects_of(repo: Repo, config: Config) -> list[Project]:
    found = (
        project_at(config.all(f"remote.{name}.url")[0]) or project_at(remote.url(repo, name)) for name in config.remotes
    )
    return list(dict.fromkeys(project for project in found if project))


def read_pull_requests(projects: Sequence[Project], branches: Sequence[str]) -> tuple[list[PullRequest], list[str]]:
    """What could be read, and what went wrong. A name also matches the branches of other people's forks."""
    pulls: list[PullRequest] = []
    problems: list[str] = []
    for project in projects:
        try:
            for start in range(0, len(branches), BRANCHES_A_REQUEST):
                for pull in _READERS[project.program](project, branches[start : start + BRANCHES_A_REQUEST], problems):
                    pulls.append(pull)  # one by one, so that a later failure does not lose an open one
        except EXPECTED as error:
            problems.append(explain(error))
        except (KeyError, TypeError, AttributeError):
            problems.append(f"{project.program} gave an answer in an unknown shape")
    return pulls, list(dict.fromkeys(problems))
