"""The git wrapper: one clean environment, no prompts, and no network unless a call asks for it.

The commands that run the user's hooks are the exception: they run as they would from the user's shell.
"""

from __future__ import annotations

import functools
import os
import re
from typing import Iterable, Mapping, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import hooks, programs
from sweepkit.host.programs import Result

OLDEST = (2, 25)
NETWORK_SECONDS = 120.0

# A hook or an alias may have set these for some other repository.
_NOT_INHERITED = re.compile(
    r"GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    r"|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE|REPLACE_REF_BASE|QUARANTINE_PATH|ATTR_SOURCE|DIFF_OPTS"
    r"|EXTERNAL_DIFF|DEFAULT_HASH|REFLOG_ACTION|\w+_PATHSPECS|TRACE\w*)"
)
_ALWAYS = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` rewrites the index
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_SETTINGS = ("core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "i18n.logOutputEncoding=UTF-8")


class GitError(SweepkitError):
    pass


def clean_environment() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if not _NOT_INHERITED.fullmatch(key)}
    return {**inherited, **_ALWAYS}


class Git:
    """Git bound to one place. Naming `git_dir` stops git from wandering up into an enclosing repository."""

    def __init__(
        self,
        cwd: str,
        git_dir: str | None = None,
        work_tree: str | None = None,
        env: Mapping[str, str] | None = None,
        held: Sequence[int] = (),
    ) -> None:
        self.cwd, self._held = cwd, held
        self._argv = ["git", *(word for setting in _SETTINGS for word in ("-c", setting))]
        self._argv += [f"--git-dir={git_dir}"] if git_dir else []
        self._argv += [f"--work-tree={work_tree}"] if work_tree else []
        self._env = {**clean_environment(), **(env or {})}

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        network: bool = False,
        hold: Sequence[int] = (),
        timeout: float | None = NETWORK_SECONDS,
    ) -> Result:
        """Run git whatever comes of it. `hold` names descriptors, such as a lock, that git keeps open while it runs."""
        env = self._env if network else {**self._env, **_NO_NETWORK}
        timeout, hold = timeout if network else None, (*self._held, *hold)
        argv, verb = [*self._argv, *args], _verb(args)
        if verb in ("commit", "hook"):
            return hooks.run(argv, _as_the_user_set(env, _ALWAYS), self.cwd, stdin, hold)
        if verb == "push" and self._has_hook("pre-push"):
            return hooks.run(argv, _as_the_user_set(env, ["LC_ALL"]), self.cwd, stdin, hold)
        return programs.run(argv, env, cwd=self.cwd, stdin=stdin, timeout=timeout, pass_fds=hold)

    def _has_hook(self, name: str) -> bool:
        path = self("rev-parse", "--git-path", f"hooks/{name}").rstrip("\n")  # this follows core.hooksPath
        return os.access(os.path.join(self.cwd, path), os.X_OK)

    def __call__(
        self,
        *args: str,
        stdin: bytes = b"",
        network: bool = False,
        hold: Sequence[int] = (),
        timeout: float | None = NETWORK_SECONDS,
    ) -> str:
        result = self.attempt(*args, stdin=stdin, network=network, hold=hold, timeout=timeout)
        if result.code != 0:
            raise GitError(f"git {_verb(args)} failed: {result.complaint}")
        return result.text


def _verb(args: Sequence[str]) -> str:
    for arg in args:
        if not arg.startswith("-") and "=" not in arg:
            return arg
    return ""


def _as_the_user_set(env: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    restored = dict(env)
    for name in names:
        del restored[name]
        if name in os.environ:
            restored[name] = os.environ[name]
    return restored


def as_lines(values: Iterable[str], end: str = "\n") -> bytes:
    return os.fsencode("".join(value + end for value in values))


def rows(output: str, end: str = "\n") -> list[str]:
    """Unlike str.splitlines, this leaves alone the Unicode line breaks that a ref name may hold."""
    return [row for row in output.split(end) if row]


@functools.lru_cache(maxsize=None)
def version() -> tuple[int, int]:
    wanted = "{}.{}".format(*OLDEST)
    try:
        result = programs.run(["git", "version"], clean_environment())
    except programs.ProgramMissing as error:
        raise SweepkitError(f"{error}; install git {wanted} or newer") from None
    match = re.search(r"version (\d+)\.(\d+)", result.text)
    if not match:
        raise SweepkitError(f"git does not run ({result.complaint}); install git {wanted} or newer")
    found = (int(match[1]), int(match[2]))
    if found < OLDEST:
        raise SweepkitError(f"git {match[1]}.{match[2]} is too old; install git {wanted} or newer")
    return found
