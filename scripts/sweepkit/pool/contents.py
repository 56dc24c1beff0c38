"""What a slot holds besides its commit: caches, which stay, and everything else, which goes to the trash."""

from __future__ import annotations

import hashlib
import os
from fnmatch import fnmatchcase
from typing import NamedTuple, Sequence

from sweepkit.host import bazel, checkout, disk, fs
from sweepkit.host.git import Git, rows
from sweepkit.host.programs import in_parallel
from sweepkit.host.repo import Config
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import Slot

_CACHES = ("node_modules", ".venv", "target", ".gradle", ".turbo", ".next/cache")
LOCKFILES = {
    *("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock"),
    *("Cargo.lock", "go.sum", "uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "requirements.txt", "Gemfile.lock"),
    *("composer.lock", "gradle.lockfile", "MODULE.bazel.lock", "Package.resolved", "mix.lock", "pubspec.lock"),
}


class Extras(NamedTuple):
    """Paths are relative to the slot."""

    caches: list[str]
    files: list[str]  # changed, or not tracked
    scrap: list[str]  # empty folders, and Bazel's links into its output base


def cache_patterns(config: Config) -> list[str]:
    named = (pattern.strip("/") for value in config.all("sweepkit.warm") for pattern in value.split(","))
    return [*_CACHES, *filter(None, map(str.strip, named))]


def hooks_folder(config: Config) -> str | None:
    """Where in each checkout git looks for hooks, if a tool such as husky has moved them there."""
    path = os.path.normpath(config.get("core.hookspath"))
    return None if path.startswith(("/", "~", "../")) or path in (".", "..") else path


def read_extras_at_release(git: Git, config: Config, output_base: str) -> Extras:
    """An install generates hooks, and a warm slot skips the install. So they stay as long as another cache does."""
    folder = hooks_folder(config)
    hooks = [folder, f"{folder}/_"] if folder else []
    extras = read_extras(git, [*cache_patterns(config), *exactly(hooks)], output_base)
    if set(extras.caches) <= set(hooks):
        return extras._replace(caches=[], files=[*extras.files, *extras.caches])
    return extras


def read_extras_of_free_slot(registry: Registry, slot: Slot) -> Extras:
    path = registry.path(slot)
    git = Git(path, slot.owner, path, env={"GIT_INDEX_FILE": registry.private(slot, "index")})
    return read_extras(git, exactly(slot.caches), bazel.output_base(path))


def exactly(caches: Sequence[str]) -> list[str]:
    return [f"/{path}" for path in caches]


def read_extras(git: Git, patterns: Sequence[str], output_base: str) -> Extras:
    """By the index alone, so this works in a free slot too, and whatever the ignore rules have become."""
    queries = (("--modified",), ("--others", "--directory"))
    changed, pending = (rows(each, "\0") for each in in_parallel(lambda flags: git("ls-files", "-z", *flags), queries))
    extras = Extras([], [path for path in dict.fromkeys(changed) if disk.is_directly_in(git.cwd, path)], [])
    for path in (path.rstrip("/") for path in pending):
        full = os.path.join(git.cwd, path)
        is_folder = disk.is_folder(full)
        if fs.is_link(full):
            is_bazels = path.startswith("bazel-") and os.path.basename(output_base) in fs.link_target(full)
            (extras.scrap if is_bazels else extras.files).append(path)
        elif _is_cache(path, patterns) and (is_folder or os.path.basename(path) not in _CACHES):
            extras.caches.append(path)
        elif is_folder and _leads_to_cache(path, patterns) and (names := disk.names_in(full)):
            pending += (f"{path}/{name}" for name in names)
        else:
            (extras.scrap if is_folder and disk.holds_no_file(full) else extras.files).append(path)
    return extras._replace(files=disk.outermost([*extras.files, *_filled_submodules(git)]))


def _filled_submodules(git: Git) -> list[str]:
    """Git lists nothing inside these."""
    index = checkout.read_index(git) if fs.is_present(os.path.join(git.cwd, ".gitmodules")) else {}
    folders = (path for path, entry in index.items() if entry.mode == checkout.SUBMODULE)
    return [path for path in folders if disk.is_directly_in(git.cwd, path) and disk.names_in(f"{git.cwd}/{path}")]


def _is_cache(path: str, patterns: Sequence[str]) -> bool:
    """A pattern that starts with a slash is one exact path."""
    return any(
        f"/{path}" == each if each.startswith("/") else fnmatchcase(f"/{path}", f"*/{each}") for each in patterns
    )


def _leads_to_cache(path: str, patterns: Sequence[str]) -> bool:
    above = ["/".join(parts[:end]) for parts in (each.split("/") for each in patterns) for end in range(1, len(parts))]
    above = list(filter(None, above))
    return _is_cache(path, above)


def lockfile_digest(git: Git, commit: str) -> str:
    """Of the lockfiles at the top. Empty if there is none."""
    listing = rows(git("ls-tree", "-z", "--full-tree", commit), "\0")
    found = "".join(row for row in listing if row.partition("\t")[2] in LOCKFILES)
    return found and hashlib.sha256(os.fsencode(found)).hexdigest()[:16]
