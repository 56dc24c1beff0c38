"""The one table of what counts as a leak, for scan and kill alike."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.host.processes.model import KILL, TERM
from sweepkit.kinds.processes.data import AGENT_JOB, BY_EVIDENCE, DEAD_PIPES, DEV_SERVER, LANGUAGE_SERVER, MCP_SERVER

ANYTHING = ".*"

# What proves that a process is a leak, besides its launcher being gone.
STDIO = "stdio"  # its stdin and stdout are dead
ORPHANED = "orphaned"  # nothing more
FOLDER_GONE = "folder-gone"  # its working directory was deleted
IN_PROJECT = "in-project"  # it serves or watches, and stands in a project's folder
AGENT_DEAD = "agent-dead"  # the agent that started it has exited
PIPES_DEAD = "pipes-dead"  # as STDIO, for a program that is not known to need its stdio


class Rule(NamedTuple):
    """Each pattern is a regular expression that must match the whole of its part."""

    category: str
    proof: str
    program: str
    subject: str = ANYTHING
    script: str = ANYTHING
    path: str = ANYTHING
    arguments: str = ANYTHING
    shell_text: str = ANYTHING
    cwd: str = ""
    verdict: str = SAFE
    signal: str = TERM
    is_opt_in: bool = False

    @property
    def is_by_evidence(self) -> bool:
        """A user's rule may have the same category, but not such a proof."""
        return self.category in BY_EVIDENCE and self.proof not in (STDIO, ORPHANED)

    @property
    def expects_new_children(self) -> bool:
        """A loop starts its commands afresh on each turn, and a watcher on each change."""
        return self.is_by_evidence or self.shell_text != ANYTHING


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
# So may langserver-benchmark.py be about a language server.
_MAYBE_LANGUAGE_SERVER = r"[\w-]*(?:language-?server|langserver)[\w-]+\.(?:[cm]?js|py)"
_DEV_SERVER = (
    r"(?:\.bin/)?(?:dev|start|serve|preview|vite|next|next-server|nuxt|astro|webpack|webpack-dev-server|storybook"
    r"|wrangler|http-server|live-server|http\.server|uvicorn|gunicorn|flask|manage\.py|nodemon)(?:[@/].*)?"
)

DEV_SERVER_RULE = Rule(DEV_SERVER, FOLDER_GONE, f"{_SCRIPTED}|{_DEV_SERVER}", subject=_DEV_SERVER, verdict=ASK)
# These have no patterns: evidence.py and programs.py say what they fit.
IN_PROJECT_RULE = Rule(DEV_SERVER, IN_PROJECT, ANYTHING, verdict=ASK)
AGENT_JOB_RULE = Rule(AGENT_JOB, AGENT_DEAD, ANYTHING, verdict=ASK)
DEAD_PIPES_RULE = Rule(DEAD_PIPES, PIPES_DEAD, ANYTHING, verdict=ASK)
SUBCOMMAND_RULES = {category: Rule(category, STDIO, ANYTHING) for category in (MCP_SERVER, LANGUAGE_SERVER)}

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
    Rule(MCP_SERVER, STDIO, _SCRIPTED, subject=_MAYBE_MCP, verdict=ASK),
    Rule(MCP_SERVER, STDIO, _SCRIPTED, subject=_MCP),
    Rule(MCP_SERVER, STDIO, r"[\w-]+-mcp|[\w-]*mcp-server[\w-]*"),
    Rule(MCP_SERVER, STDIO, "claude", arguments="mcp serve(?: .*)?"),
    Rule(MCP_SERVER, STDIO, _NODE, subject="claude|@anthropic-ai/claude-code.*", arguments=r".* mcp serve(?: .*)?"),
    Rule(LANGUAGE_SERVER, STDIO, _SCRIPTED, subject=_MAYBE_LANGUAGE_SERVER, verdict=ASK),
    Rule(LANGUAGE_SERVER, STDIO, f"{_SCRIPTED}|ruby|{_LANGUAGE_SERVER}", subject=_LANGUAGE_SERVER),
    Rule(LANGUAGE_SERVER, STDIO, "java", arguments=r"(?:.* )?-Declipse\.application=org\.eclipse\.jdt\.ls\..*"),
    Rule("test-worker", STDIO, "node", arguments=r"\(vitest \d+\) *"),
    Rule(
        "test-worker", STDIO, "node", script=r".*/jest-worker/(?:.*/)?processChild\.js|.*/vitest/dist/workers/\w+\.js"
    ),
    DEV_SERVER_RULE,
)
