"""The stores that a sweep knows of. A new one is a row here, and a row in docs/reference/stores.md."""

from __future__ import annotations

from typing import NamedTuple, Sequence

MACOS = "macos:"


class Row(NamedTuple):
    """A place starts with `~` or a variable, after `macos:` if it holds only there.

    The first place whose variable is set is the one that the owner uses.
    """

    name: str
    places: Sequence[str]
    command: str = ""
    advice: str = ""
    holds: Sequence[str] = ()  # the entries of the place that count; with none, all of it does
    left_out: Sequence[str] = ()
    names_parts: bool = False  # whether the names of its biggest entries mean something to a person
    # If the command deletes the whole place: a pattern for the owner's entries, with a slash after a folder's name.
    own_entries: str = ""


_NPM = ("$npm_config_cache", "$NPM_CONFIG_CACHE", "~/.npm")
_CLAUDE = ("$CLAUDE_CONFIG_DIR", "~/.claude")

CATALOGUE = (
    Row("npm cache", _NPM, "npm cache clean --force", holds=["_cacache"]),
    Row(
        "npx packages",
        _NPM,
        "npm cache npx rm --force",
        "With npm 11, while nothing that npx started is running",
        holds=["_npx"],
    ),
    Row(
        "pnpm store",
        (
            "$pnpm_config_store_dir",
            "$npm_config_store_dir",
            "$PNPM_HOME/store",
            "$XDG_DATA_HOME/pnpm/store",
            "macos:~/Library/pnpm/store",
            "~/.local/share/pnpm/store",
        ),
        "pnpm store prune",
    ),
    Row(
        "Yarn 1 cache",
        ("$YARN_CACHE_FOLDER", "$XDG_CACHE_HOME/yarn", "macos:~/Library/Caches/Yarn", "~/.cache/yarn"),
        "yarn cache clean",
        own_entries=r"v\d+/|\.tmp/",
    ),
    Row(
        "Yarn 2+ cache",
        ("$YARN_GLOBAL_FOLDER/cache", "$XDG_DATA_HOME/yarn/berry/cache", "~/.yarn/berry/cache"),
        "yarn cache clean",
        "In a project that uses it",
    ),
    Row(
        "uv cache",
        ("$UV_CACHE_DIR", "$XDG_CACHE_HOME/uv", "~/.cache/uv"),
        "uv cache clean",
        own_entries=r"[a-z-]+-v\d+/|CACHEDIR\.TAG|\.gitignore|\.lock|\.tmp\w*/?",
    ),
    Row(
        "pip cache",
        ("$PIP_CACHE_DIR", "macos:~/Library/Caches/pip", "$XDG_CACHE_HOME/pip", "~/.cache/pip"),
        "pip cache purge",
    ),
    Row(
        "Cargo cache",
        ("$CARGO_HOME", "~/.cargo"),
        "cargo +nightly clean gc -Zgc",
        "Cargo 1.88 and newer drop old downloads by themselves; or",
        holds=["registry", "git"],
    ),
    Row(
        "Go build cache",
        ("$GOCACHE", "macos:~/Library/Caches/go-build", "$XDG_CACHE_HOME/go-build", "~/.cache/go-build"),
        "go clean -cache",
    ),
    Row(
        "Go module cache",
        ("$GOMODCACHE", "$GOPATH/pkg/mod", "~/go/pkg/mod"),
        "go clean -modcache",
        own_entries=r"cache/|[a-z0-9-]+(\.[a-z0-9-]+)+(@v.+)?/",  # a module's path starts with a host's name
    ),
    # The rest are a user's history, so no command of theirs may change anything.
    Row(
        "Codex sessions",
        ("$CODEX_HOME", "~/.codex"),
        "codex delete --help",
        "Your history, which only Codex should remove; see",
        holds=["sessions", "archived_sessions"],
    ),
    Row(
        "OpenCode database",
        ("$OPENCODE_DB", "$XDG_DATA_HOME/opencode/opencode.db", "~/.local/share/opencode/opencode.db"),
        "opencode session --help",
        "Your history, which only OpenCode should change; see",
    ),
    Row(
        "Claude transcripts",
        _CLAUDE,
        advice="Your history and memory, so leave the folder. Claude Code drops a transcript after 30 days, "
        "or as its setting cleanupPeriodDays says",
        holds=["projects"],
        names_parts=True,
    ),
    Row(
        "Claude's other files",
        _CLAUDE,
        advice="Settings, plugins, and working files that Claude Code clears itself",
        left_out=["projects", "worktrees"],  # a sweep judges the worktrees
        names_parts=True,
    ),
    Row(
        "Claude Desktop's VM",
        (
            "macos:~/Library/Application Support/Claude/vm_bundles",
            "$XDG_CONFIG_HOME/Claude/vm_bundles",
            "~/.config/Claude/vm_bundles",
        ),
        advice="It holds session data, so quit the app and move it to another disk. Cowork downloads a new one",
    ),
)
