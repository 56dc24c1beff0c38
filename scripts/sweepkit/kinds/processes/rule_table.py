"""The one table of what counts as a leak, for scan and kill alike."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.host.processes.model import KILL, TERM
from sweepkit.kinds.processes.data import DEV_SERVER

ANYTHING = ".*"

# What proves that a process is a leak, besides its launcher being gone.
STDIO = "stdio"  # its stdin and stdout are dead
ORPHANED = "orphaned"  # nothing more
FOLDER_GONE = "folder-gone"  # its working directory was deleted


class Rule(NamedTuple):
    """Each pattern is a regular expression that must match the whole of its part."""

    category: str
    proof: str
    program: str
    subject: str = ANYTHING
    script: str = ANYTHING
    path: str = ANYTHING
    arguments: str = ANYTHING
    cwd: str = ""
    verdict: str = SAFE
    signal: str = TERM
    is_opt_in: bool = False


_NODE = "node|nodejs|bun|deno|tsx|ts-node|npx|bunx|pnpx|npm|pnpm|yarn"
_SCRIPTED = rf"{_NODE}|[Pp]ython[\d.]*t?|uvx?|pipx"
_MCP = r"(?i)(?!.*(?:\b|_)(?:tests?|spec)(?:\b|_))(?:.*[-_/@.])?(?:mcp|modelcontextprotocol)(?:[-_/@.].*)?"
# A loose script such as mcp-eval.js may be about MCP without being a server.
_MAYBE_MCP = rf"(?i)(?!.*(?:server|/|mcp\.\w+$))(?=.*\.(?:[cm]?[jt]s|py)$){_MCP[len('(?i)') :]}"
_TELEGRAM = r"\S*.*/claude-plugins-official/(?:.*/)?telegram"
_LANGUAGE_SERVER = (
    r"(?:.*/)?(?:tsserver|jdtls|pylsp|gopls|clangd|rust-analyzer|sourcekit-lsp|vtsls|intelephense|ruby-lsp"
    r"|[\w-]*(?:language-?server|langserver)[\w-]*)(?:\.[cm]?js|\.py|[@/].*)?"
)
_DEV_SERVER = (
    r"(?:\.bin/)?(?:dev|start|serve|preview|vite|next|next-server|nuxt|astro|webpack|webpack-dev-server|storybook"
    r"|wrangler|http-server|live-server|http\.server|uvicorn|gunicorn|flask|manage\.py|nodemon)(?:[@/].*)?"
)

DEV_SERVER_RULE = Rule(DEV_SERVER, FOLDER_GONE, f"{_SCRIPTED}|{_DEV_SERVER}", subject=_DEV_SERVER, verdict=ASK)
BUILT_IN = (
    # Its workers ignore SIGTERM.
    Rule(
        "telegram-bun", ORPHANED, "bun", subject=r"server\.ts", cwd=f"{_TELEGRAM}(?:/.*| \\(deleted\\))?", signal=KILL
    ),
    Rule("telegram-bun", ORPHANED, "bun", arguments=rf"run --cwd {_TELEGRAM}\S* (?:.* )?start", signal=KILL),
    Rule("superset-codex-bash", ORPHANED, "bash", script=r".*/\.superset/bin/codex"),
    Rule("superset-codex-tail", ORPHANED, "tail", arguments=r"(?:.* )?-F .*superset-codex-session-[^/]*\.jsonl"),
    Rule(
        "workerd",
        ORPHANED,
        "workerd",
        path=r".*@cloudflare/workerd-(?:darwin|linux)-[^/]+/bin/workerd",
        arguments="serve(?: .*)?",
        is_opt_in=True,
    ),
    Rule("mcp-server", STDIO, _SCRIPTED, subject=_MAYBE_MCP, verdict=ASK),
    Rule("mcp-server", STDIO, _SCRIPTED, subject=_MCP),
    Rule("mcp-server", STDIO, r"[\w-]+-mcp|[\w-]*mcp-server[\w-]*"),
    Rule("mcp-server", STDIO, "claude", arguments="mcp serve(?: .*)?"),
    Rule("mcp-server", STDIO, _NODE, subject="claude|@anthropic-ai/claude-code.*", arguments=r".* mcp serve(?: .*)?"),
    Rule("language-server", STDIO, f"{_SCRIPTED}|ruby|{_LANGUAGE_SERVER}", subject=_LANGUAGE_SERVER),
    Rule("language-server", STDIO, "java", arguments=r"(?:.* )?-Declipse\.application=org\.eclipse\.jdt\.ls\..*"),
    Rule("test-worker", STDIO, "node", arguments=r"\(vitest \d+\) *"),
    Rule(
        "test-worker", STDIO, "node", script=r".*/jest-worker/(?:.*/)?processChild\.js|.*/vitest/dist/workers/\w+\.js"
    ),
    DEV_SERVER_RULE,
)
