"""The one table of what counts as a leak, for scan and kill alike. The user's own rules come last."""

from __future__ import annotations

import fnmatch
import json
import os
import re
from typing import Any, NamedTuple

from sweepkit.core.state import state_dir
from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import fs
from sweepkit.host.processes.model import KILL, TERM
from sweepkit.host.processes.procfs import read_text
from sweepkit.kinds.processes.command import DAEMONS, INTERPRETER, RUNNERS
from sweepkit.kinds.processes.data import BROWSER, DEV_SERVER, UNKNOWN_ORPHAN

FILE_NAME = "reap-rules.json"
VERSION = 1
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
_CHOICES = {"proof": (STDIO, ORPHANED), "verdict": (SAFE, ASK)}
_GLOBS = ("program", "script", "cwd")


def load_rules() -> list[Rule]:
    """A file that is wrong anywhere is refused whole: a rule that was misread could be a wider one."""
    path = os.path.join(state_dir(), FILE_NAME)
    if not fs.is_present(path):
        return list(BUILT_IN)

    try:
        document = json.loads(os.fsencode(read_text(path)))
        if not isinstance(document, dict) or not isinstance(document.get("rules"), list):
            raise ValueError('it should be an object with a list of "rules"')
        if document.get("version", VERSION) != VERSION:
            raise ValueError(f'its "version" is not {VERSION}, so it may be for a newer Sweepkit')
        return [*BUILT_IN, *(_user_rule(number, rule) for number, rule in enumerate(document["rules"], 1))]
    except (OSError, ValueError, RecursionError) as error:
        raise SweepkitError(
            f"the rules in {path} cannot be used ({explain(error)}); mend or remove that file"
        ) from None


def _user_rule(number: int, given: Any) -> Rule:
    if problem := _problem(given):
        raise ValueError(f"rule {number} {problem}")
    patterns = {name: fnmatch.translate(given[name]) for name in _GLOBS if name in given}
    rule = Rule(given["category"], given.get("proof", STDIO), patterns["program"], verdict=given.get("verdict", SAFE))
    return rule._replace(script=patterns.get("script", ".*"), cwd=patterns.get("cwd", ""))


def _problem(given: Any) -> str:
    if not isinstance(given, dict) or not all(isinstance(value, str) for value in given.values()):
        return "should be an object of strings"
    category, program = given.get("category", ""), given.get("program", "")
    taken = {BROWSER, UNKNOWN_ORPHAN, *(rule.category for rule in BUILT_IN)}
    runs_others = [name for name in ("node", "python3", "bash", "java", *RUNNERS) if fnmatch.fnmatchcase(name, program)]
    is_general = runs_others or INTERPRETER.fullmatch(_literal(program))
    checks = (
        (given.keys() - {"category", *_GLOBS, *_CHOICES}, f"may hold only category, {', '.join((*_GLOBS, *_CHOICES))}"),
        (not re.fullmatch(r"[a-z][a-z0-9-]*", category), 'needs a "category" of small letters, digits and dashes'),
        (category in taken, f'uses the built-in category "{category}"'),
        (len(_literal(program)) < 2 or "/" in program, 'needs a "program": a file name, not just wildcards'),
        (DAEMONS.fullmatch(_literal(program)), f"names {program}, which is never ended"),
        (is_general and len(_literal(given.get("script", "")).rsplit(".", 1)[0].strip("/")) < 3, 'needs a "script"'),
        *(
            (given.get(name, allowed[0]) not in allowed, f'has a "{name}" that is not {" or ".join(allowed)}')
            for name, allowed in _CHOICES.items()
        ),
    )
    return next((text for fails, text in checks if fails), "")


def _literal(glob: str) -> str:
    return re.sub(r"\[[^\]]*\]|[*?]", "", glob)
