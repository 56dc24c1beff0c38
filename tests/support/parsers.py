"""Each parser of ours, with the scraps that its input is made of."""

import os
from contextlib import suppress

from support.random_notes import SCRAPS
from sweepkit.errors import SweepkitError
from sweepkit.host import bazel
from sweepkit.host.processes import lsof, pslsof
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.table import ProcessTable, backend
from sweepkit.kinds.notes import fold, park, reader, work_signal
from sweepkit.kinds.notes.mentions import Resolver
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.data import Options
from sweepkit.kinds.processes.judge import judge
from sweepkit.kinds.processes.leaks import LeakFinder
from sweepkit.kinds.processes.rule_table import BUILT_IN
from sweepkit.kinds.processes.user_processes import UserProcesses
from sweepkit.kinds.worktrees.dashboards import read_dashboards
from sweepkit.review.render import render
from sweepkit.text import redact_command


def note(text):
    document = reader.read(text)
    fold.addition(text, fold.block("a.md", fold.extract(document).items, ""))
    work_signal.work_signal("a.md", document)
    park.parked(text.encode(), "", "why")
    Resolver(["specs/001-a/a b.md"], ["specs/001-a/a b.md"], "/").cited("b.md", text)


def ps(text):
    with suppress(SweepkitError):
        pslsof.parse_ps(text)


def lsof_fields(text):
    for listed in lsof.parse_lsof(text.encode()).values():
        _ = listed.cwd, listed.plain_files, [(lsof.channel_of(each), lsof.tcp_socket_of(each)) for each in listed.files]


def command_line(text):
    """Under a pid that no process can have."""
    for program in ("node", "bun", "tail", "chrome"):
        process = Process(2**30, 2**30 + 1, os.geteuid(), "", "", (program, *text.split(" ")))
        processes = UserProcesses(ProcessTable([process], backend()))
        for facts in LeakFinder(processes, BUILT_IN, Options()).find():
            judge(facts)
        _ = redact_command(process.args), chromium.is_helper(process), chromium.Browser("", text).profile


def receipt(text):
    root = os.environ["TMPDIR"]
    os.makedirs(f"{root}/.context", exist_ok=True)
    with open(f"{root}/.context/a-dashboard.runtime.json", "w") as file:
        file.write(text)
    read_dashboards(root, ProcessTable([Process(7, 1, os.geteuid(), "", "", ("x",))], backend()))


_ROW = "1 0 0 1 9 00:01 S Mon Dec  7 09:01:02 2026 "
PARSERS = {
    "note": (note, (*SCRAPS, "a.md", "a/", "[[", "status: ", "#", "%", "-")),
    "renderer": (render, (*SCRAPS, "-", "#", "<", "&")),
    "ps": (ps, (_ROW, "\n", " ", "1", "-", ":", "Z", "Mon ", "9" * 50, "é")),
    "lsof": (
        lsof_fields,
        ("p1\n", "f3\n", "fcwd\n", "tunix\n", "tIPv4\nPTCP\nTST=LISTEN\n", "n", "\n", ":1", "->", "\\x", "type=", "9"),
    ),
    "bazelrc": (
        lambda text: list(bazel.parse_rc(text)),
        ("startup ", "import ", "\\", "\n", "'", '"', "#", " ", "x", "\0"),
    ),
    "command line": (
        command_line,
        ("run --cwd ", "/", " ", "-", "mcp", "key", "=", "://", "@", "-F ", " --user-data-dir=", "a"),
    ),
    "receipt": (
        receipt,
        ('{"pid": 7, ', '"plan": "/a\\u0000", "output": "/a"}', '{"pid": ', "[", "{", "}", "1e999", "9", '"'),
    ),
}
