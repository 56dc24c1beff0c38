"""Running a git command that talks to a remote, under the limits for that remote's host."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import partial
from typing import Mapping, Sequence

from sweepkit.host import environment
from sweepkit.host.network import hosts, watching
from sweepkit.host.network.patience import LONGEST, Route
from sweepkit.host.programs import Result
from sweepkit.host.repo import Repo

_HOST = r"(?P<name>\[[\w:.%]+\]|[\w.-]+)"
_URL = re.compile(rf"(?P<scheme>https?|git|ssh|git\+ssh|ssh\+git)://(?:[^/]*@)?{_HOST}(?::(?P<port>\d*))?(?:/|$)")
_SCP_STYLE = re.compile(rf"(?:[^/]*@)?{_HOST}:(?!//|:)")
_USUAL_PORTS = {"http": "80", "https": "443", "git": "9418", "ssh": "22"}


def route_to(url: str, sort: str) -> Route | None:
    """None for a folder, and for a remote helper, whose host and progress cannot be seen."""
    match = _URL.match(url) or _SCP_STYLE.match(url)
    if not match:
        return None
    parts = match.groupdict("")
    scheme = parts.get("scheme", "ssh")
    if "ssh" in scheme:
        scheme = "ssh"
    port = parts.get("port", "")
    return Route(scheme, parts["name"].lower(), "" if port == _USUAL_PORTS[scheme] else port, sort)


def attempt(repo: Repo, url: str, sort: str, *args: str) -> Result:
    """Raises Unanswered if the host of the URL does not answer. Any other failure is in the result."""
    route = route_to(url, sort)
    if route is None:
        return repo.git.attempt(*args, network=True, timeout=LONGEST * environment.network_seconds())

    def runner(argv: Sequence[str], env: Mapping[str, str]) -> Result:
        return hosts.ask(route, f"{repo.git_dir} {url}", partial(_run, repo, argv, env))

    return repo.git.attempt(*args, network=True, runner=runner)


def _run(repo: Repo, argv: Sequence[str], env: Mapping[str, str], watcher: watching.Watcher) -> Result | None:
    earlier_packs = _temporary_packs(repo)
    with watching.Trace() as packets, watching.Trace() as pack:
        traced = {**env, "GIT_TRACE_PACKET": packets.path, "GIT_TRACE_PACKFILE": pack.path, "GIT_TRACE_BARE": "1"}
        result = None
        try:
            result = watching.run(argv, traced, repo.root, [packets, pack], watcher)
        finally:
            if result is None or result.code != 0:  # after a whole fetch, any such pack is another git's
                _remove_our_pack(_temporary_packs(repo) - earlier_packs, pack.head)
        return result


def _temporary_packs(repo: Repo) -> set[str]:
    folder = os.path.join(repo.git_dir, "objects", "pack")
    try:
        return {os.path.join(folder, name) for name in os.listdir(folder) if name.startswith("tmp_pack_")}
    except OSError:
        return set()


def _remove_our_pack(paths: set[str], head: bytes) -> None:
    """Git leaves the part of a pack that had come. Another git may be writing one too, so ours is told by its start."""
    ours = []
    with suppress(OSError):
        for path in paths:
            with open(path, "rb") as file:
                start = file.read(len(head))
            if start and head.startswith(start):
                ours.append(path)
        if len(ours) == 1:
            os.unlink(ours[0])
