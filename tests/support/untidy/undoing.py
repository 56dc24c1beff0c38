"""Undoing runs in any order, and the check on what came back."""

import re
from pathlib import Path

from support.project import git
from support.untidy.episodes import lease
from support.untidy.work import KEEP_DAYS
from support.untidy.world import messages

_RUN_ID = re.compile(r"\d{8}-\d{6}(?:-\d+)?")


def _runs(world):
    return sorted(run["id"] for run in world.run("undo", "--list", "--json").json["runs"])


def check_a_bare_undo_spares_releases(world):
    has_a_clean_up = any(world.day - day < KEEP_DAYS for day in world.clean_ups.values())
    if has_a_clean_up and world.releases:
        chosen = world.run("undo", "--json").json["summary"]["run"]
        assert chosen not in world.releases, "a bare undo takes an agent's release"


def undo_everything(world):
    """Goes round the runs until a round changes nothing. Returns what undo last said about each."""
    waiting = _runs(world)
    world.rng.shuffle(waiting)
    said = {}
    for _ in range(len(waiting) + 2):
        said_before = dict(said)
        for run in list(waiting):
            _undo(world, run, waiting, said, asked_by=[])
        if said == said_before:
            break
    return "\n".join(said.values())


def _undo(world, run, waiting, said, asked_by):
    """As a user would, it follows a refusal that names another run, or a branch to lease."""
    if run not in waiting or run in asked_by:
        return
    answer = world.run("undo", run, "--apply", "--json")
    said[run] = "\n".join(messages(answer))
    if answer.code == 0:
        waiting.remove(run)
        return
    for branch in re.findall(r"pool(?:\.py)? add (job-\d+)", said[run]):
        if lease(world, branch):
            said[run] += f"\n({branch} has been leased since)"
    for other in _RUN_ID.findall(said[run]):
        _undo(world, other, waiting, said, [*asked_by, run])


def check_everything_is_back(world, said):
    """Only where someone else has written in its place may a piece stay away, and then undo must say where it is."""
    checkouts = _checkouts_by_branch(world)
    files = world.work.files_by_token()
    for piece in world.work.pieces:
        if not piece.comes_back or piece.may_have_expired(world.day):
            continue
        if piece.is_in(checkouts.get(piece.lease) if piece.lease else piece.checkout):
            continue
        assert piece.is_contested, f"not back, though nothing is in its way: {piece}"
        copies = files.get(piece.token, [])
        assert any(_is_named(copy, said, world.home) for copy in copies), f"neither back nor named: {piece}"


def _checkouts_by_branch(world):
    listing = git(world.root, "worktree", "list", "--porcelain")
    found = re.findall(r"(?m)^worktree (.*)\nHEAD \w+\nbranch refs/heads/(.*)$", listing)
    return {branch: Path(path) for path, branch in found}


def _is_named(copy, said, home):
    """By its own path, or by that of a folder of the trash that holds it."""
    said = said.replace("~/", f"{home}/")
    for path in (copy, *copy.parents):
        is_precise = path == copy or "trash" in path.parent.parts
        if is_precise and re.search(re.escape(str(path)) + r"(?![\w/-])", said):
            return True
    return False
