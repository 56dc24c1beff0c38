"""Everything that git does over the network."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from typing import Mapping, Sequence

from sweepkit.host.git import GitError, rows, version
from sweepkit.host.network import git_requests
from sweepkit.host.network.hosts import Unanswered
from sweepkit.host.network.patience import FETCH, LIST, PUSH, STRIKES
from sweepkit.host.network.watching import side_by_side
from sweepkit.host.repo import HEADS, REMOTES, Config, Repo
from sweepkit.text import redact

_SPARES_FETCH_HEAD = (2, 29)
_URLS_KEPT = 64
# How git says that it lost the connection in the middle of a push, and how a push that ran out of time is reported.
_BROKEN_OFF = re.compile(rb"unexpected disconnect|hung up unexpectedly|RPC failed|^no answer after")
_UNREPORTED = "[remote failure]"


class PushBrokeOff(GitError):
    """The remote may have got the push, and may carry it out even now."""


def tracking_refspecs(config: Config, remote: str) -> list[str]:
    """The remote's refspecs that write only tracking refs. A mirror's would overwrite branches."""
    tracking = []
    exclusions = []
    for refspec in config.all(f"remote.{remote}.fetch"):
        destination = refspec.partition(":")[2]
        if destination.startswith(REMOTES):
            tracking.append(refspec)
        if refspec.startswith("^"):
            exclusions.append(refspec)
    if not tracking:
        return []
    return tracking + exclusions


def fetch(repo: Repo, remote: str, refspecs: Sequence[str]) -> None:
    """Fetch only what the refspecs name, and delete nothing, whatever the config says."""
    keep_tags = ("-c", "fetch.pruneTags=false", "-c", f"remote.{remote}.pruneTags=false")
    options = ["--quiet", "--no-prune", "--no-tags", "--no-recurse-submodules", "--refmap="]
    if version() >= _SPARES_FETCH_HEAD:
        # A `git pull` that is under way merges whatever FETCH_HEAD names.
        options.append("--no-write-fetch-head")
    result = git_requests.attempt(
        repo, url(repo, remote), FETCH, *keep_tags, "fetch", *options, "--", remote, *refspecs
    )
    if result.code != 0:
        raise GitError(f"git fetch failed: {result.complaint}")


def _list(repo: Repo, place: str, option: str, *patterns: str) -> list[str]:
    result = git_requests.attempt(repo, url(repo, place), LIST, "ls-remote", option, "--", place, *patterns)
    if result.code != 0:
        raise GitError(f"git ls-remote failed: {result.complaint}")
    return rows(result.text)


def default_branch(repo: Repo, remote: str) -> str | None:
    """The branch that the remote's HEAD names. Git prints it as "ref: REF<tab>HEAD"."""
    prefix = f"ref: {HEADS}"
    for row in _list(repo, remote, "--symref", "HEAD"):
        target, _, name = row.partition("\t")
        if name == "HEAD" and target.startswith(prefix):
            return target[len(prefix) :]
    return None


def branches(repo: Repo, remote: str) -> dict[str, str]:
    """What the place that a push would go to holds right now, as branch name -> commit."""
    places = push_urls(repo, remote)
    if len(places) != 1:
        raise GitError(f"{remote} pushes to several URLs, so a deletion there could not be undone")
    if places[0] == url(repo, remote):
        return fetchable_branches(repo, remote)  # by name, so that the remote's settings count
    return fetchable_branches(repo, places[0])


def try_hosts(remotes: Sequence[tuple[Repo, str]]) -> None:
    """Find out which of the hosts that these remotes push to are dead, side by side and not each in its turn."""
    by_host = defaultdict(list)
    for repo, name in remotes:
        for address in push_urls(repo, name):
            route = git_requests.route_to(address, LIST)
            if route:
                by_host[route].append((repo, name if address == url(repo, name) else address))
    if len(by_host) > 1:
        side_by_side(_try_host, [place for places in by_host.values() for place in places[:STRIKES]])


def _try_host(place: tuple[Repo, str]) -> None:
    with suppress(GitError):  # a later request meets the same failure, and reports it
        default_branch(*place)


def fetchable_branches(repo: Repo, place: str) -> dict[str, str]:
    """What a remote or a URL holds right now, as branch name -> commit."""
    commits = {}
    for row in _list(repo, place, "--heads"):
        commit, ref = row.split("\t")
        commits[ref[len(HEADS) :]] = commit
    return commits


def fetch_ref(repo: Repo, remote: str, ref: str) -> str | None:
    """Fetch one ref's commit and return it, or None if the remote has no such ref, or does not answer."""
    address = url(repo, remote)
    with suppress(Unanswered):
        listed = git_requests.attempt(repo, address, LIST, "ls-remote", remote, ref).text.split()
        if listed and git_requests.attempt(repo, address, FETCH, "fetch", "-q", "--no-tags", remote, ref).code == 0:
            return listed[0]
    return None


def push_urls(repo: Repo, remote: str) -> list[str]:
    return rows(repo.git.attempt("remote", "get-url", "--push", "--all", "--", remote).text)


def is_on_a_host(repo: Repo, remote: str) -> bool:
    return git_requests.route_to(url(repo, remote), LIST) is not None


@lru_cache(maxsize=_URLS_KEPT)
def url(repo: Repo, remote: str) -> str:
    """The remote's URL, after `insteadOf` has rewritten it. It may hold credentials."""
    return repo.git("ls-remote", "--get-url", "--", remote).rstrip("\n")


def push(repo: Repo, remote: str, changes: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Move each branch from its old commit to its new one, in one push. "" stands for no branch.

    Returns the branches that were refused, with the reason. Raises PushBrokeOff if the outcome is not known.
    """
    options = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
    refspecs = []
    for branch, (old, new) in changes.items():
        options.append(f"--force-with-lease={HEADS}{branch}:{old}")
        refspecs.append(f"{new}:{HEADS}{branch}")
    places = push_urls(repo, remote) or [remote]
    try:
        result = git_requests.attempt(repo, places[0], PUSH, "push", *options, "--", remote, *refspecs)
    except Unanswered as error:
        raise PushBrokeOff(str(error)) from None
    refused = _refused_branches(result.text)
    if any(why.startswith(_UNREPORTED) for why in refused.values()):
        raise PushBrokeOff(f"{remote} did not say what came of the push")
    if result.code != 0 and not refused:
        sort = PushBrokeOff if _BROKEN_OFF.search(result.err) else GitError
        raise sort(f"git push failed: {result.complaint}")
    return refused


def _refused_branches(report: str) -> dict[str, str]:
    """Git reports each ref as "FLAG<tab>FROM:TO<tab>SUMMARY". The flag of a refusal is "!"."""
    refused = {}
    for row in rows(report):
        fields = row.split("\t")
        if len(fields) != 3:
            continue
        flag, refspec, summary = fields
        if flag == "!":
            branch = refspec.partition(f":{HEADS}")[2]
            refused[branch] = redact(summary)
    return refused
