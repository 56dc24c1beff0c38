"""One home folder that holds an item of every kind. All that Sweepkit stored in it was stored by the release.

It keeps clear of the cases whose verdicts were corrected on purpose, such as older browser downloads.
"""

import hashlib
import json
import os
import py_compile
import shutil
import subprocess
import sys
import time
from pathlib import Path

from released.versions import User
from support.notes import committed, note
from support.pool import age
from support.project import Project, commit, git, write

_PYTHON = os.path.realpath(sys.executable)
_WAIT = "import time\nprint('ready', flush=True)\ntime.sleep(600)\n"
# A debugging pipe is descriptors 3 and 4. Here their other ends are closed.
_BROWSER = "import os\nos.pipe()\nos.close(4)\nos.pipe()\nos.dup2(5, 4)\nos.close(5)\n" + _WAIT
_RULES = {"version": 1, "rules": [{"category": "indexer", "program": "python*", "script": "*/indexer.py"}]}


def find(plan, kind, name):
    """The item of that kind with this branch, category, note or last part of its path."""
    for item in plan["items"]:
        names = [item.get("branch"), item.get("category"), Path(item.get("path", "")).name, *item.get("paths", [])]
        if item["kind"] == kind and name in names:
            return item
    raise AssertionError(f"the plan has no {kind} {name}")


def _make_old(folder):
    long_ago = time.time() - 90 * 86400
    for path in [*folder.rglob("*"), folder]:
        os.utime(path, (long_ago, long_ago))


class Scene:
    def __init__(self, release, project, machine, home):
        self.release, self.project, self.machine, self.home = release, project, machine, home
        self.repo = ("--repo", project.root)
        self.worktrees = project.root / ".claude/worktrees"
        self.temporary = home.parent / "tmp"
        self.bazel_root = home / "bazel"
        self.old = self.user(release)
        # This overrides /etc/bazel.bazelrc, which could lead gc to the real output bases.
        write(home, {".bazelrc": f"startup --output_user_root={self.bazel_root}\n"})

    def user(self, version):
        return User(version, self.machine)

    def old_plan(self, command, *arguments):
        """The file that the release writes, and what it holds."""
        path = self.home / f"{command}-plan.json"
        self.old.run(command, *arguments, "--out", path)
        return path, json.loads(path.read_text())

    def tell_twice(self, story, current):
        """Calls `story` with a user of the release, and then of `current`, each on the disk as it is now."""
        folders = [self.home, self.temporary, self.project.origin]
        saved = self.home.parent / "saved"
        saved.mkdir()
        subprocess.run(["cp", "-a", *folders, saved], check=True)
        old, new = self.user(self.release), self.user(current)
        story(old)
        for folder in folders:
            shutil.rmtree(folder)
            (saved / folder.name).rename(folder)
        story(new)
        return old, new

    def add_finished_work(self):
        project = self.project
        write(project.landed_worktree("landed"), {".env": "SECRET=1\n"})
        project.landed_branch("merged", push=True)
        write(self.worktrees / "stray", {"left.txt": "left\n"})
        deleted = Project.local(self.home / "code/deleted")
        deleted.worktree("abandoned", self.home / ".codex/worktrees/1a2b/abandoned")
        shutil.rmtree(deleted.root)

    def add_worktrees_in_every_state(self):
        project = self.project
        write(project.landed_worktree("dirty"), {"app.txt": "edited\n"})
        commit(project.worktree("unlanded"))
        project.branch("unmerged")
        write(project.root, {".git/info/exclude": "__pycache__/\n"})
        py_compile.compile(project.landed_worktree("compiled", {"tool.py": "pass\n"}) / "tool.py")
        project.worktree("never-started")
        project.git("worktree", "lock", "--reason", "mine", project.worktree("locked"))
        git(project.landed_worktree("detached"), "checkout", "-q", "--detach")
        shutil.rmtree(project.landed_worktree("missing"))
        (project.landed_worktree("unlinked") / ".git").unlink()
        replaced = project.worktree("replaced", self.home / "elsewhere/replaced")
        shutil.rmtree(replaced)
        Project.local(replaced)

    def add_notes(self):
        notes = {f"docs/plans/{name}-plan.md": note(name) for name in ("delete", "fold", "park", "keep")}
        committed(self.project.root, {**notes, "TODO.md": "# To do\n\n- [ ] ship\n"}, days=90)
        self.project.publish()
        write(self.project.root, {f".context/{name}-plan.md": note(name) for name in ("one", "two", "three", "four")})

    def add_notes_that_hold_folders(self):
        write(self.project.landed_worktree("holds-note"), {"notes/held-plan.md": note("held")})
        write(self.project.landed_worktree("holds-kept"), {"notes/kept-plan.md": note("kept")})
        path, plan = self.old_plan("scan", *self.repo)
        kept = find(plan, "note", "notes/kept-plan.md")
        self.old.run("apply", "--plan", path, "--decide", f"{kept['id']}=keep", "--apply")

    def add_caches(self):
        self.throwaway = self.temporary / "puppeteer_dev_chrome_profile-old"
        write(self.throwaway, {"Cookies": "none\n"})
        _make_old(self.throwaway)
        package = self.home / "tools/node_modules/playwright-core"
        write(package, {"browsers.json": json.dumps({"browsers": [{"name": "chromium", "revision": "1100"}]})})
        browsers = {".links/one": str(package), "chromium-1100/INSTALLATION_COMPLETE": "", "mcp-chrome/Cookies": ""}
        write(self.home / ".cache/ms-playwright", browsers)

    def add_pool(self):
        """A leased slot and an idle one, each with an output base; and a base whose workspace is gone."""
        self.lease = self.old.json("pool", "add", "leased", "--create", *self.agent("ann"))
        self.idle_slot = Path(self.old.json("pool", "add", "idle", "--create", *self.agent("ann"))["path"])
        self.old.run("pool", "release", "idle", *self.agent("ann"))
        age(self.idle_slot, days=90)
        self._add_output_base(self.lease["path"])
        _make_old(self._add_output_base(self.idle_slot))
        self.orphaned_base = self._add_output_base(self.home / "code/gone")

    def agent(self, name):
        return (*self.repo, "--agent-kind", "codex", "--agent-id", name)

    def _add_output_base(self, workspace):
        base = self.bazel_root / hashlib.md5(os.fsencode(workspace)).hexdigest()
        write(base, {"DO_NOT_BUILD_HERE": str(workspace), "lock": "", "execroot/out.o": "built\n"})
        return base

    def leak_server(self, script="mcp_server.py", cwd=None, **options):
        write(self.home, {script: _WAIT})
        return self.machine.orphan(_PYTHON, self.home / script, cwd=str(cwd or self.home), **options)

    def leak_by_rule(self):
        write(self.home, {".sweepkit/reap-rules.json": json.dumps(_RULES)})
        return self.leak_server("indexer.py")

    def leak_browser(self):
        write(self.home, {"browser.py": _BROWSER})
        profile = self.temporary / "playwright_chromiumdev_profile-live"
        flags = ["--headless", f"--user-data-dir={profile}", "--remote-debugging-pipe"]
        environment = {**os.environ, "PYTHONHOME": sys.base_prefix}
        return self.machine.orphan("chrome", "browser.py", *flags, executable=_PYTHON, env=environment)

    def add_pile(self):
        write(self.home, {"mcp_server.py": _WAIT})
        self.machine.hosted(_PYTHON, self.home / "mcp_server.py")

    def add_dashboard(self):
        folder = self.project.landed_worktree("dashboard") / ".context"
        write(folder, {"work.json": "{}", "work-dashboard.html": "<p>"})
        write(self.home, {"workflow-dashboard.py": _WAIT})
        viewer = self.machine.orphan(
            _PYTHON, self.home / "workflow-dashboard.py", "serve", folder / "work.json", stdin=-3
        )
        paths = {"plan": str(folder / "work.json"), "output": str(folder / "work-dashboard.html")}
        write(folder, {"work-dashboard.runtime.json": json.dumps({"pid": viewer, **paths})})

    def add_one_of_each_kind(self):
        self.add_notes()
        self.add_finished_work()
        self.add_notes_that_hold_folders()
        self.add_caches()
        self.add_pool()
