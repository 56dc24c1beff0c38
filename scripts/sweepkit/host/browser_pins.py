"""Which browser builds the packages installed in a project pin. Their files are read, never run."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from contextlib import suppress
from typing import Callable, Iterator, NamedTuple, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import disk, fs
from sweepkit.host.git import rows
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, list_worktrees

PLAYWRIGHT = "playwright"
PUPPETEER = "puppeteer"
CYPRESS = "cypress"
UNREADABLE = (*EXPECTED, ValueError, LookupError, TypeError, AttributeError)

_LARGEST_FILE = 1_000_000
_QUOTED_VALUE = re.compile(r""":\s*['"]([\w.-]+)['"]""")
# Below a node_modules: where npm and yarn nest a second version, and the stores of pnpm, bun, deno and yarn.
_INNER_MODULES = ("*/node_modules", "@*/*/node_modules", ".*/*/node_modules")
_PYTHON_PLAYWRIGHT = "*venv*/lib/python*/site-packages/playwright/driver/package"


class Build(NamedTuple):
    tool: str
    name: str  # a version; for Playwright, the name of the build's folder


def projects_by_build(checkouts: Sequence[str]) -> dict[Build, list[str]]:
    """This looks in every worktree of each checkout's repository.

    What cannot be read is left out, so the answer never proves that a build is unneeded.
    """
    found: dict[Build, list[str]] = defaultdict(list)
    for checkout in checkouts:
        for project in _projects_of(checkout):
            for build in set(_pinned_in(project)):
                found[build].append(project)
    return dict(found)


def playwright_builds(package: str) -> list[str] | None:
    """None if no Playwright is there. The override of any platform counts, so this one's need not be worked out."""
    listing = disk.read_bytes(os.path.join(package, "browsers.json"), _LARGEST_FILE)
    if listing is None:
        return None
    folders = []
    for browser in json.loads(listing)["browsers"]:
        revisions = {browser["name"]: browser["revision"]}
        for platform, revision in browser.get("revisionOverrides", {}).items():
            revisions[f"{browser['name']}_{platform}_special"] = revision
        for prefix, revision in revisions.items():
            folders.append(f"{prefix.replace('-', '_')}-{revision}")
    return folders


def _puppeteer_builds(package: str) -> list[str]:
    versions = []
    for path in _below(package, "lib/puppeteer/revisions.js", "lib/*/puppeteer/revisions.js"):
        source = disk.read_bytes(path, _LARGEST_FILE) or b""
        versions += _QUOTED_VALUE.findall(os.fsdecode(source))
    return versions


def _cypress_builds(package: str) -> list[str]:
    manifest = disk.read_bytes(os.path.join(package, "package.json"), _LARGEST_FILE)
    return [str(json.loads(manifest)["version"])] if manifest else []


_READERS: dict[str, tuple[str, Callable[[str], list[str] | None]]] = {
    "playwright-core": (PLAYWRIGHT, playwright_builds),
    "puppeteer": (PUPPETEER, _puppeteer_builds),
    "puppeteer-core": (PUPPETEER, _puppeteer_builds),
    "rebrowser-puppeteer-core": (PUPPETEER, _puppeteer_builds),
    "cypress": (CYPRESS, _cypress_builds),
}


def _projects_of(checkout: str) -> list[str]:
    projects = {checkout}
    with suppress(*EXPECTED):
        for worktree in list_worktrees(Repo.containing(checkout)):
            projects.add(worktree.path)
            projects.update(_workspaces_in(worktree))
    return sorted(projects)


def _workspaces_in(worktree: Worktree) -> list[str]:
    """Those near the top, and any other whose manifest git tracks. Walking every worktree would take too long."""
    markers = _below(worktree.path, "*/node_modules", "*/*/node_modules")
    with suppress(*EXPECTED):
        tracked = worktree.git("ls-files", "-z", "--", "*/package.json", "*/pyproject.toml")
        markers += [os.path.join(worktree.path, path) for path in rows(tracked, "\0")]
    workspaces = []
    for marker in markers:
        folder = os.path.dirname(marker)
        if "node_modules" not in os.path.relpath(folder, worktree.path).split("/"):
            workspaces.append(folder)
    return workspaces


def _pinned_in(project: str) -> Iterator[Build]:
    for name, package in _packages_in(project):
        tool, read = _READERS[name]
        with suppress(*UNREADABLE):
            for build in read(package) or []:
                yield Build(tool, build)


def _packages_in(project: str) -> Iterator[tuple[str, str]]:
    """The name and folder of each installed package that pins a browser."""
    top = os.path.join(project, "node_modules")
    for modules in (top, *_below(top, *_INNER_MODULES)):
        with suppress(OSError):
            for name in _READERS.keys() & disk.names_in(modules):
                yield name, os.path.join(modules, name)
    for package in _below(project, _PYTHON_PLAYWRIGHT, "." + _PYTHON_PLAYWRIGHT):
        yield "playwright-core", package


def _below(folder: str, *patterns: str) -> list[str]:
    paths: list[str] = []
    for pattern in patterns:
        paths += fs.matching(folder, pattern)
    return paths
