import json
import signal
import sys

import pytest

from support.commands import undo
from support.processes import dead_pid
from support.project import write

VIEWER = """\
import signal, sys, time

def leave(*_):
    with open(".context/work-dashboard.html", "w") as page:
        page.write("final")
    sys.exit(0)

signal.signal(signal.SIGTERM, signal.SIG_IGN if "--stubborn" in sys.argv else leave)
print("ready", flush=True)
time.sleep(600)
"""
LISTENER = "import socket\ns = socket.create_server(('127.0.0.1', 0))\nprint(s.getsockname()[1], flush=True)"


@pytest.fixture
def tree(project):
    path = project.landed_worktree("fix", path=project.root.parent / "my tree")
    write(path, {".context/work.md": "# Plan\n", ".context/other.md": "", ".context/work-dashboard.html": "first"})
    return path


@pytest.fixture
def viewer(tree, home, processes):
    write(home, {"bin/workflow-dashboard.py": VIEWER, "bin/other.py": VIEWER})

    def start(*arguments, script="workflow-dashboard.py"):
        return processes.start(sys.executable, home / "bin" / script, *arguments, cwd=tree)

    return start


def write_receipt(tree, pid, **changes):
    paths = {"plan": str(tree / ".context/work.md"), "output": str(tree / ".context/work-dashboard.html")}
    receipt = {"pid": pid, "url": "http://127.0.0.1:1/", **paths, "startedAt": "2026-01-01T00:00:00Z", **changes}
    write(tree, {".context/work-dashboard.runtime.json": json.dumps({k: v for k, v in receipt.items() if v})})


@pytest.mark.parametrize("absolute", [False, True])
def test_a_verified_viewer_is_stopped_before_its_files_move(project, tree, viewer, probe, absolute):
    process = viewer("serve", tree / ".context/work.md" if absolute else ".context/work.md", "--port", "0")
    write_receipt(tree, process.pid)
    plan = project.scan()
    assert plan.verdict("fix")[0] == "safe"
    assert f"Dashboard cleanup: stop its viewer, pid {process.pid}, .context/work-dashboard.html" in plan.report.out
    plan.apply()
    assert process.wait(5) == 0
    assert not tree.exists()
    assert "cannot be restored: the dashboard viewer" in undo().out
    assert (tree / ".context/work-dashboard.html").read_text() == "final"


def test_a_viewer_that_ignores_sigterm_is_not_killed(project, tree, viewer):
    process = viewer("serve", ".context/work.md", "--stubborn")
    write_receipt(tree, process.pid)
    before = project.state()
    assert "did not exit" in project.scan().apply(expect=1).out
    assert process.poll() is None
    assert project.state() == before


@pytest.mark.parametrize("fault", ["script", "verb", "plan-argument", "plan-missing", "output-outside", "gauntlet"])
def test_a_live_process_that_is_not_verified_blocks(project, tree, viewer, home, fault):
    verb = "render" if fault == "verb" else "serve"
    argument = ".context/other.md" if fault == "plan-argument" else ".context/work.md"
    process = viewer(verb, argument, script="other.py" if fault == "script" else "workflow-dashboard.py")
    changes = {"output-outside": {"output": str(home / "page.html")}, "gauntlet": {"app": "gauntlet", "output": None}}
    write_receipt(tree, process.pid, **changes.get(fault, {}))
    if fault == "plan-missing":
        write(tree, {".context/work.md": None})
    plan = project.scan()
    assert plan.verdict("fix")[0] == "blocked"
    assert plan.find("fix")["viewers"] == []


def test_a_shared_server_blocks_from_outside_only_while_it_lives(project, tree, processes, home):
    server = processes.python(home)
    write_receipt(tree, server.pid, app="gauntlet", output=None)
    assert project.scan().verdict("fix") == ("blocked", "unverified-viewer")
    write_receipt(tree, dead_pid(), app="gauntlet", output=None)
    project.scan().apply()
    assert not tree.exists()
    assert server.poll() is None


def test_a_damaged_receipt_blocks(project, tree):
    write(tree, {".context/work-dashboard.runtime.json": '{"pid": '})
    assert project.scan().verdict("fix") == ("blocked", "unreadable")


def test_a_viewer_that_the_user_did_not_see_is_not_signalled(project, tree, viewer):
    first = viewer("serve", ".context/work.md")
    write_receipt(tree, first.pid)
    plan = project.scan()
    first.send_signal(signal.SIGTERM)
    first.wait()
    second = viewer("serve", ".context/work.md")
    write_receipt(tree, second.pid)
    assert f"did not show pid {second.pid}" in plan.apply(expect=1).out
    assert second.poll() is None


def test_a_pid_written_into_the_plan_is_not_signalled(project, tree, processes, home):
    bystander, plan = processes.python(home), project.scan()
    plan.find("fix")["viewers"] = [{"pid": bystander.pid, "start": "0"}]
    plan.save()
    plan.apply()
    assert bystander.poll() is None


def registry(*rows):
    head = (
        "# Ports\n\n## Held\n\n| Port | Session | Workspace | What | Claimed (UTC) | PID |\n|---|---|---|---|---|---|\n"
    )
    return head + "".join(f"| {port} | s1 | {workspace} | dev | 2026-01-01 | - |\n" for port, workspace in rows)


def test_a_held_port_blocks_only_while_something_listens(project, tree, processes, home, probe):
    server = processes.python(home, LISTENER)
    text = registry((server.greeting, tree), (server.greeting, home / "long-gone"))
    write(home, {".claude/port-registry.md": text})
    plan = project.scan()
    assert plan.verdict("fix") == ("blocked", "port-held")
    assert "long-gone, which is gone; its server still listens" in plan.report.out
    server.kill()
    server.wait()
    project.scan().apply()
    assert not tree.exists()
    assert (home / ".claude/port-registry.md").read_text() == text


def test_an_unreadable_port_registry_blocks(project, tree, home, monkeypatch):
    monkeypatch.setenv("PORT_REGISTRY_FILE", str(home))
    assert project.scan().verdict("fix") == ("blocked", "unreadable")
