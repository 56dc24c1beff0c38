"""The judges, over what macOS's tools print. The formats follow their source and manuals; nothing here ran on macOS."""

import os
import sys

import pytest

from sweepkit.host import programs
from sweepkit.host.processes.services import parse_unit
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.processes.data import Options
from sweepkit.kinds.processes.scan import scan_leaks

DEAD_SOCKETS = "f0 au tunix d0xa0 n->(none) f1 au tunix d0xa1 n->(none)"
FILES = {
    os.getpid(): "f0 ar tCHR n/dev/null",
    101: DEAD_SOCKETS,
    102: "f0 a tPIPE d0xb0 n f1 a tPIPE d0xb1 n",
    103: "f0 a tPIPE d0xc0 n->0xc9 f1 a tPIPE d0xc1 n",
    104: f"{DEAD_SOCKETS} f9 au tIPv6 d0xd9 PTCP n[::1]:3000 TST=LISTEN TQR=0",
    105: DEAD_SOCKETS,
    106: f"{DEAD_SOCKETS} f8 au tunix d0xe8 n/tmp/a.sock f9 au tunix d0xe9 n/tmp/a.sock",
    107: f"{DEAD_SOCKETS} f8 au tunix d0xf8 n/tmp/b.sock",
    108: DEAD_SOCKETS,
    109: DEAD_SOCKETS,
    200: "f3 au tunix d0x23 n->0xe9",
}


def output(argv, *_, **__):
    commands = {**dict.fromkeys(FILES, "node /x/mcp-server.js"), 200: "/Applications/My App.app/Contents/MacOS/My App"}
    commands[os.getpid()] = "python3 reap.py"
    if argv[0] == "ps" and "-E" in argv:
        environments = {**dict.fromkeys(FILES, " A=b"), 108: " CLAUDE_PID=200 A=b", 109: ""}
        text = "".join(f"  {pid} {command}{environments[pid]}\n" for pid, command in commands.items())
    elif argv[0] == "ps":
        row = "{0} 1 {1} {0} 900 02:00 S Tue Dec 22 10:00:00 2026     {2}\n"
        text = "".join(row.format(pid, os.geteuid(), command) for pid, command in commands.items())
    elif argv[0] == "lsof":
        assert "-E" not in argv
        text = "".join(f"p{pid} cnode {files} " for pid, files in FILES.items()).replace(" ", "\n")
    else:
        text = {"launchctl": "PID\tStatus\tLabel\n-\t0\tcom.a\n105\t0\tcom.b\n", "sysctl": "511\n"}[argv[0]]
    return programs.Result(int(argv[0] == "lsof"), text.encode(), b"")


def test_a_scan(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(programs, "run", output)
    plan = scan_leaks(read_table(), Options())
    assert {item.data.root: item.reasons[0].code for item in plan.items} == {
        **dict.fromkeys((101, 102), "orphaned"),
        107: "unix-listener",
        103: "stdio-open",
        104: "listening",
        105: "service",
        106: "client-connected",
        108: "owner-alive",
        109: "owner-unknown",
    }
    assert [(each["name"], each["limit"]) for each in plan.details["limits"]] == [
        ("kern.maxprocperuid", 511),
        ("kern.tty.ptmx_max", 511),
    ]


@pytest.mark.parametrize(
    ("cgroups", "unit"),
    [
        ("0::/user.slice/user-1000.slice/user@1000.service/app.slice/mcp.service\n", "mcp.service"),
        ("3:cpu:/other.service\n1:name=systemd:/user.slice/session-2.scope\n0::/\n", "session-2.scope"),
        ("0::/system.slice/db.service/worker\n", "db.service"),
        ("0::/\n", ""),
    ],
)
def test_systemd_units(cgroups, unit):
    assert parse_unit(cgroups) == unit
