"""Everything that git does over the network."""

from __future__ import annotations

from typing import Mapping, Sequence

from sweepkit.host.git import GitError, rows, version
from sweepkit.host.repo import HEADS, REMOTES, Config, Repo
from sweepkit.text import redact

_SPARES_FETCH_HEAD = (2, 29)


def tracking_refspecs(config: Config, remote: str) -> list[str]:
    """The configured refspecs that write only remote-tracking refs. A mirror's would overwrite branches."""
    configured = config.all(f"remote.{remote}.fetch")
    tracking = [spec for spec in configured if spec.partition(":")[2].startswith(REMOTES)]
    return tracking + [spec for spec in configured if spec.startswith("^")] if tracking else []


def fetch(repo: Repo, remote: str, refspecs: Sequence[str]) -> None:
    keep_tags = ("-c", "fetch.pruneTags=false", "-c", f"remote.{remote}.pruneTags=false")
    options = ["--quiet", "--no-prune", "--no-tags", "--no-recurse-submodules", "--refmap="]
    if version() >= _SPARES_FETCH_HEAD:
        options.append("--no-write-fetch-head")  # a `git pull` that is under way merges what that file names
    repo.git(*keep_tags, "fetch", *options, "--", remote, *refspecs, network=True)


def default_branch(repo: Repo, remote: str) -> str | None:
    for row in rows(repo.git("ls-remote", "--symref", "--", remote, "HEAD", network=True)):
        value, _, name = row.partition("\t")
        if name == "HEAD" and value.startswith(f"ref: {HEADS}"):
            return value[len(f"ref: {HEADS}") :]
    return None


def branches(repo: Repo, remote: str) -> dict[str, str]:
    """What the place that a push would go to holds right now, as branch name -> commit."""
    places = push_urls(repo, remote)
    if len(places) != 1:
        raise GitError(f"{remote} pushes to several URLs, so a deletion there could not be undone")
    place = remote if places[0] == url(repo, remote) else places[0]
    return fetchable_branches(repo, place)


def fetchable_branches(repo: Repo, place: str) -> dict[str, str]:
    """What a remote or a URL holds right now, as branch name -> commit."""
    listing = rows(repo.git("ls-remote", "--heads", "--", place, network=True))
    return {ref[len(HEADS) :]: commit for commit, ref in (row.split("\t") for row in listing)}


def push_urls(repo: Repo, remote: str) -> list[str]:
    return rows(repo.git.attempt("remote", "get-url", "--push", "--all", "--", remote).text)


def url(repo: Repo, remote: str) -> str:
    """After `insteadOf` rewriting. It may hold credentials."""
    return repo.git("ls-remote", "--get-url", "--", remote).rstrip("\n")


def push(repo: Repo, remote: str, changes: Mapping[str, tuple[str, str]]) -> dict[str, str]:
    """Move each branch from its old commit to its new one in a single push; "" stands for no branch.

    Returns the branches that were refused, with the reason. Raises if the outcome is not known.
    """
    leases = [f"--force-with-lease={HEADS}{name}:{old}" for name, (old, _) in changes.items()]
    refspecs = [f"{new}:{HEADS}{name}" for name, (_, new) in changes.items()]
    options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
    result = repo.git.attempt("push", *options, *leases, "--", remote, *refspecs, network=True)
    reports = [fields for fields in (row.split("\t") for row in rows(result.text)) if len(fields) == 3]
    refused = {spec.partition(f":{HEADS}")[2]: redact(summary) for flag, spec, summary in reports if flag == "!"}
    if result.code != 0 and not refused:
        raise GitError(f"git push failed: {result.complaint}")
    return refused
