"""The one test for "in use", on real processes and both back ends."""

import os
import shlex
import subprocess
import sys

import pytest

from support.commands import PlanFile, argv
from support.pool import Pool
from support.project import write
from support.tools import need, shim
from sweepkit.core.occupancy import any_use, occupancy
from sweepkit.host.processes.named_paths import PathFinder
from sweepkit.host.processes.table import read_table

WAIT = "echo ready; read line"
NAMES = "names it in its command line"
MAP_AND_CLOSE = """
import ctypes, mmap, os
descriptor = os.open(os.environ["FILE"], os.O_RDONLY)
ctypes.CDLL(None).mmap(None, ctypes.c_size_t(1), mmap.PROT_READ, mmap.MAP_SHARED, descriptor, ctypes.c_long(0))
os.close(descriptor)
"""


def table_with_our_children():
    table = read_table()
    table.others = [each for each in table.by_pid.values() if each.pid != os.getpid()]
    return table


@pytest.fixture
def folder(home):
    path = home / "my code/caf\u00e9 fix"
    write(path, {"src/app.py": "pass\n", ".venv/pyvenv.cfg": ""})
    write(home, {f"my code/{path.name}-2/app.py": ""})
    (path / ".venv/python").symlink_to(sys.executable)
    (home / "shortcut").symlink_to(path)
    (home / "tool").symlink_to("shortcut/.venv/python")
    return path


def test_any_argument_counts_however_it_is_spelled(folder, home, processes, probe):
    using = [
        f"{folder}/src/app.py",
        f"--root={folder}",
        f"--log={folder}/not/yet/made.log",
        f"-I{folder}/src",
        f"/usr/lib:{folder}/src:/lib",
        f"file://{folder}/src/app.py",
        f"cd '{folder}' && make",
        f"my code/{folder.name}",
        f"--config=../home/my code/{folder.name}/src",
        "shortcut/src/app.py",
        "shortcut/.venv/python",
        f"{home}/tool",
    ]
    not_using = [f"{folder}-2/app.py", f"{folder}-2", str(folder.parent), folder.name, f"/elsewhere{folder}"]
    started = {}
    for argument in (*using, *not_using):
        started[argument] = processes.start("sh", "-c", WAIT, "sh", "-x", argument, "--more", cwd=home).pid
    ways = {process.pid: set(how) for process, how in table_with_our_children().using(str(folder)).items()}
    found = {argument: ways[pid] for argument, pid in started.items() if pid in ways}
    assert found == {argument: {NAMES} for argument in using}


def test_open_and_mapped_files_and_variables_count(folder, home, processes, probe, monkeypatch):
    monkeypatch.setenv("FILE", str(folder / "src/app.py"))  # a variable that does not count
    started = {
        "has a file of it open": processes.python(home, "import os; file = open(os.environ['FILE'])"),
        "has loaded a file of it": processes.python(home, MAP_AND_CLOSE),
    }
    for name, value in {"VIRTUAL_ENV": f"{folder}/.venv", "PYTHONPATH": f"/lib:{home}/shortcut/src"}.items():
        started[f"has it in {name}"] = processes.start("env", f"{name}={value}", "Z=1", "sh", "-c", WAIT, cwd=home)
    processes.python(home)
    ways = {process.pid: how for process, how in table_with_our_children().using(str(folder)).items()}
    assert ways == {process.pid: [how] for how, process in started.items()}


def test_a_reason_says_how_and_shows_no_value(folder, home, processes, probe):
    user = processes.start("env", f"VIRTUAL_ENV={folder}/.venv", "sh", cwd=home, send="echo ready\n")
    (finding,) = occupancy(table_with_our_children(), str(folder))
    assert finding.code == "in-use"
    assert finding.text.endswith(f"(pid {user.pid}), which has it in VIRTUAL_ENV; end that first")


def test_an_idle_shell_keeps_only_what_would_be_deleted_for_good(folder, processes):
    processes.shell(folder)
    table = table_with_our_children()
    assert [finding.code for finding in occupancy(table, str(folder))] == ["idle-shell"]
    assert [finding.code for finding in any_use(table, str(folder))] == ["in-use"]


def test_a_loop_of_symlinks_ends(home):
    (home / "loop").symlink_to("loop")
    assert str(home / "loop") in PathFinder().named_in("loop", str(home))


def test_ps_runs_twice_however_many_processes_there_are(folder, home, processes, monkeypatch):
    need("ps", "lsof")
    monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    shim(monkeypatch, "ps", f'echo run >>{home}/runs; exec "$REAL" "$@"')
    for _ in range(5):
        processes.shell(folder)
    assert len(table_with_our_children().using(str(folder))) == 5
    assert len((home / "runs").read_text().split()) <= (3 if sys.platform == "darwin" else 2)


def scan_command(project, home):
    return shlex.join(argv("worktrees", "--offline", "--repo", project.root, "--out", home / "plan.json"))


def test_our_callers_and_pipeline_may_name_it(project, home, probe):
    tree = project.landed_worktree("fix")
    script = f"({scan_command(project, home)}; :) | grep -v {tree} | (grep -v {tree}; :); ls {tree}"
    subprocess.run(["sh", "-c", script], env={**os.environ, "VIRTUAL_ENV": str(tree)}, check=True)
    assert PlanFile(home / "plan.json", None).verdict("fix") == ("safe", "squash-merged")


def test_a_callers_script_and_its_background_job_still_count(project, home, probe):
    runs, named = project.landed_worktree("runs"), project.landed_worktree("named")
    job = shlex.join([sys.executable, "-c", "import time; time.sleep(60)", str(named)])
    script = f"{job} &\n{scan_command(project, home)} | cat\nkill $!"
    write(runs, {"build/tidy.py": f"import subprocess; subprocess.run({script!r}, shell=True)"})
    subprocess.run([sys.executable, "-W", "ignore", runs / "build/tidy.py"], check=True)
    plan = PlanFile(home / "plan.json", None)
    assert [plan.verdict(name) for name in ("runs", "named")] == [("blocked", "in-use")] * 2


def test_a_slot_is_released_through_a_shell_that_names_it_but_not_under_a_program(project, home, processes):
    pool = Pool(project.root)
    slot = pool.new("a")
    user = processes.start("sh", "-c", WAIT, f"--root={slot}", cwd=home)
    assert pool.refusal("release", slot) == "in_use"
    user.kill()
    user.wait()
    script = f"{shlex.join(argv('pool', 'release', slot))} 2>&1 | grep -v {slot}; :"
    subprocess.run(["sh", "-c", script], cwd=project.root, check=True)
    assert pool.slot(slot)["state"] == "free"
