import os
import signal

import pytest

from sweepkit.errors import SweepkitError
from sweepkit.host.processes import signals
from sweepkit.host.processes.lsof import parse_lsof
from sweepkit.host.processes.model import Identity
from sweepkit.host.processes.procfs import parse_stat
from sweepkit.host.processes.pslsof import parse_ps
from sweepkit.host.processes.table import read_table

MACOS_PS = """\
    1     0     0     1  9000 18-00:33:10 Ss   Mon Dec  7 09:01:02 2026     /sbin/launchd
  812     1   501   812 81234    01:00:05 S    Tue Dec 22 10:00:00 2026     /Applications/Visual Studio Code.app/x -x
  900   812   501   812     0       00:05 Z    Tue Dec 22 10:00:01 2026     <defunct>
  901     1    -2   901   100       00:04 S+   Tue Dec 22 10:00:02 2026     -zsh
"""
MACOS_LSOF = (
    b"p812\ncElectron\nfcwd\na \ntDIR\nn/Users/dev/caf\\xc3\\xa9 app\nftxt\na \ntREG\nn/Applications/Code\n"
    b"f3\nar\ntREG\nn/read/only\nf4\naw\ntREG\nn/private/tmp/out.log\nf5\nau\ntunix\nn->(none)\np901\nczsh\n"
)


def test_the_table_describes_a_real_process(home, processes, probe):
    folder = home / "caf\u00e9 (x)"
    folder.mkdir()
    child = processes.python(folder)
    table = read_table()
    found = table.by_pid[child.pid]
    assert (found.parent, found.uid, table.system.cwd(child.pid), table.blind) == (
        os.getpid(),
        os.geteuid(),
        str(folder),
        "",
    )
    assert "-c" in found.args
    assert signals.is_running(child.pid, found.start)


def test_a_signal_needs_the_right_start_time_and_a_zombie_is_dead(home, processes, probe):
    child = processes.python(home)
    start = read_table().by_pid[child.pid].start
    signals.send(child.pid, "an earlier process with this pid", "SIGKILL")
    signals.send(child.pid, start, "SIGTERM")
    assert signals.wait_for_exit(child.pid, start, 30)
    assert child.pid not in read_table().by_pid
    assert child.wait() == -signal.SIGTERM


@pytest.mark.parametrize("pid", [-1, 0, 1])
def test_groups_and_init_are_never_signalled(pid):
    with pytest.raises(ValueError, match="refusing"):
        signals.send(pid, "", 0)


def test_a_name_with_parentheses():
    stat = parse_stat("42 (a) Z 9 (b) S 7 " + "0 " * 15 + "1 0 12345 0 9 0")
    assert tuple(stat) == ("a) Z 9 (b", 7, "12345", False, 0, 1, 9)


def test_macos_ps():
    found = parse_ps(MACOS_PS)
    assert [(each.pid, each.parent, each.uid) for each in found] == [(1, 0, 0), (812, 1, 501), (901, 1, -2)]
    assert [each.age for each in found] == [18 * 86400 + 1990, 3605, 4]
    assert found[0].start == "Mon Dec 7 09:01:02 2026"
    with pytest.raises(SweepkitError, match="unknown format"):
        parse_ps("  1  0  0 Ss lun. 7 d\u00e9c. 09:01:02 2026 /sbin/launchd\n")


def test_macos_lsof():
    found = parse_lsof(MACOS_LSOF)
    assert (found[812].name, found[812].cwd, found[901].cwd) == ("Electron", "/Users/dev/caf\u00e9 app", "")
    assert found[812].plain_files == ("/Applications/Code", ("/private/tmp/out.log",), ("/read/only",))


@pytest.mark.parametrize("check_holds_seconds", [-1, 60])
def test_in_a_burst_of_signals_each_pid_needs_its_own_start_time(
    home, processes, probe, monkeypatch, check_holds_seconds
):
    monkeypatch.setattr(signals, "_CHECK_HOLDS_SECONDS", check_holds_seconds)
    children = [processes.python(home) for _ in range(3)]
    table = read_table()
    first, spared, last = (Identity(child.pid, table.by_pid[child.pid].start) for child in children)
    signals.send_all([(first, "SIGTERM"), (spared._replace(start="earlier"), "SIGKILL"), (last, "SIGTERM")])
    assert not signals.wait_for_exits({first: 30, last: 30})
    assert signals.wait_for_exits({first: 0, spared: 0}) == {spared}
