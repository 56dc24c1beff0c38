"""The rows that a terminal shows while a sweep is still at work."""

import threading

from support.commands import argv
from support.notes import OPEN
from support.project import Project, write
from support.terminal import Pty
from sweepkit.core.memory import Memory
from sweepkit.core.scans import Tables
from sweepkit.host.processes.table import read_table
from sweepkit.kinds import all_kinds
from sweepkit.sweep.early_rows import EarlyRows
from sweepkit.sweep.first_look import first_look
from sweepkit.sweep.scope import Request
from sweepkit.text import display_width

WIPE = "\r\033[K"
WIPE_ABOVE = "\033[A\033[K"


def shown_by_sweep(home, *flags):
    with Pty(*argv("sweep", "--under", home / "code", "--offline", *flags), size=(50, 30)) as terminal:
        assert terminal.exit_code() == 0
        terminal.until(lambda: "SUMMARY" in terminal.output or terminal.output.rstrip().endswith("}"))
        return terminal.output


def test_each_repository_gets_a_row_that_is_wiped_before_the_report(project, home):
    project.landed_worktree("done")
    project.landed_branch("unasked")
    odd = Project.local(home / "code" / ("長" * 40 + "\033[2J"))
    write(odd.root, {"plan.md": OPEN})

    progress, _, report = shown_by_sweep(home, "--kind=worktree", "--kind=note").rpartition(WIPE)
    rows = progress.rpartition(WIPE)[2].replace(WIPE_ABOVE, "").split("\r\n")
    assert sorted(row.split("  ")[-1].strip() for row in rows[:-1]) == ["1 note", "1 worktree"]
    assert "\\x1b[2J" in "".join(rows[:-1])
    assert "\033" not in "".join(rows)
    assert max(map(display_width, rows)) < 50
    assert report.count(WIPE_ABOVE) == 2
    assert "1 worktree" not in shown_by_sweep(home, "--kind=worktree", "--json")


def test_the_first_rows_do_not_wait_for_the_search_to_end(project, home):
    project.landed_branch("fix")
    shown, has_row = [], threading.Event()

    def show(*row):
        shown.append(row)
        has_row.set()

    kinds, table = all_kinds(), read_table()
    rows = EarlyRows(show, kinds, Memory([], kinds))
    with first_look(Request([], [str(home / "code")], offline=False), kinds, Tables(table, table), rows):
        assert has_row.wait(60)
    assert shown == [(str(project.root), "1 branch")]
