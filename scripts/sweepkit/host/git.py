"""The git wrapper: one clean environment, no prompts, and no network unless a call asks for it.

The commands that run the user's hooks are the exception: they run as from the user's shell.
"""

from __future__ import annotations

import functools
import os
import re
from typing import Callable, Iterable, Mapping, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import hooks, programs
from sweepkit.host.programs import Result

OLDEST = (2, 25)
NETWORK_SECONDS = 120.0

# A hook or an alias may have set these for some other repository.
_NOT_INHERITED = re.compile(
    r"GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY"
    r"|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|CONFIG|GRAFT_FILE|SHALLOW_FILE"
    r"|REPLACE_REF_BASE|QUARANTINE_PATH|ATTR_SOURCE|DIFF_OPTS|EXTERNAL_DIFF|DEFAULT_HASH"
    r"|REFLOG_ACTION|\w+_PATHSPECS|TRACE\w*)"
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
_SETTINGS = (
    "core.fsmonitor=",
    "gc.auto=0",
    "maintenance.auto=false",
    "i18n.logOutputEncoding=UTF-8",
)


class GitError(SweepkitError):
    pass


def clean_environment() -> dict[str, str]:
    """Our own environment, without what would send git elsewhere or let it prompt."""
    environment = {}
    for name, value in os.environ.items():
        if not (name.startswith("GIT_") and _NOT_INHERITED.fullmatch(name)):
            environment[name] = value
    environment.update(_ALWAYS)
    return environment


class Git:
    """Git bound to one place.

    Naming `git_dir` stops git from wandering up into an enclosing repository. `env` adds to the
    clean environment. `held` names descriptors, such as a lock, that every command keeps open.

    Making one costs next to nothing, since the environment is read at its first command.
    """

    def __init__(
        self,
        cwd: str,
        git_dir: str | None = None,
        work_tree: str | None = None,
        env: Mapping[str, str] | None = None,
        held: Sequence[int] = (),
    ) -> None:
        self.cwd = cwd
        self._held = held
        self._added_variables = dict(env or {})
        self._variables: dict[str, str] | None = None
        self._argv = ["git"]
        for setting in _SETTINGS:
            self._argv += ["-c", setting]
        if git_dir:
            self._argv.append(f"--git-dir={git_dir}")
        if work_tree:
            self._argv.append(f"--work-tree={work_tree}")

    def __call__(
        self,
        *args: str,
        stdin: bytes = b"",
        network: bool = False,
        hold: Sequence[int] = (),
        timeout: float | None = NETWORK_SECONDS,
    ) -> str:
        """Run git as `attempt` does, and return its output. Raises GitError if it fails."""
        result = self.attempt(*args, stdin=stdin, network=network, hold=hold, timeout=timeout)
        if result.code != 0:
            raise GitError(f"git {_subcommand(args)} failed: {result.complaint}")
        return result.text

    def attempt(
        self,
        *args: str,
        stdin: bytes = b"",
        network: bool = False,
        hold: Sequence[int] = (),
        timeout: float | None = NETWORK_SECONDS,
        runner: Callable[[Sequence[str], Mapping[str, str]], Result] | None = None,
    ) -> Result:
        """Run git, and return the result even if it fails.

        `hold` names more descriptors for git to keep open. `timeout` counts only with `network`.
        A `runner` is given the command line and the environment, and sets its own time limits.
        """
        argv = [*self._argv, *args]
        descriptors = (*self._held, *hold)
        env = self._environment()
        if not network:
            env = {**env, **_NO_NETWORK}
            timeout = None

        subcommand = _subcommand(args)
        if subcommand in ("commit", "hook"):
            return hooks.run(argv, _as_the_user_set(env, _ALWAYS), self.cwd, stdin, descriptors)
        if subcommand == "push" and self._has_hook("pre-push"):
            return hooks.run(argv, _as_the_user_set(env, ["LC_ALL"]), self.cwd, stdin, descriptors)
        if runner:
            return runner(argv, env)
        return programs.run(
            argv,
            env,
            cwd=self.cwd,
            stdin=stdin,
            timeout=timeout,
            pass_fds=descriptors,
        )

    def _environment(self) -> Mapping[str, str]:
        if self._variables is None:
            self._variables = {**clean_environment(), **self._added_variables}
        return self._variables

    def _has_hook(self, name: str) -> bool:
        # --git-path follows core.hooksPath.
        path = self("rev-parse", "--git-path", f"hooks/{name}").rstrip("\n")
        return os.access(os.path.join(self.cwd, path), os.X_OK)


def _subcommand(args: Sequence[str]) -> str:
    """The first argument that is neither an option nor the NAME=VALUE after a `-c`."""
    for arg in args:
        if not arg.startswith("-") and "=" not in arg:
            return arg
    return ""


def _as_the_user_set(env: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """The environment, with our values for these variables taken back."""
    restored = dict(env)
    for name in names:
        del restored[name]
        if name in os.environ:
            restored[name] = os.environ[name]
    return restored


def as_lines(values: Iterable[str], end: str = "\n") -> bytes:
    """The values as input for git, each followed by `end`."""
    return os.fsencode("".join(value + end for value in values))


def rows(output: str, end: str = "\n") -> list[str]:
    """The rows of git's output that are not empty.

    Unlike str.splitlines, this leaves alone the Unicode line breaks that a ref name may hold.
    """
    return list(filter(None, output.split(end)))


@functools.lru_cache(maxsize=None)
def version() -> tuple[int, int]:
    """Git's major and minor version. Raises if git is missing, broken or too old."""
    advice = f"install git {OLDEST[0]}.{OLDEST[1]} or newer"
    try:
        result = programs.run(["git", "version"], clean_environment())
    except programs.ProgramMissing as error:
        raise SweepkitError(f"{error}; {advice}") from None
    match = re.search(r"version (\d+)\.(\d+)", result.text)
    if not match:
        raise SweepkitError(f"git does not run ({result.complaint}); {advice}")
    found = (int(match[1]), int(match[2]))
    if found < OLDEST:
        raise SweepkitError(f"git {match[1]}.{match[2]} is too old; {advice}")
    return found
