"""The stores. Every `docker` here is a stand-in."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from support.commands import PlanFile, sweepkit
from support.project import files_in, write
from support.tools import ROOT, shim
from sweepkit.host.forks import Background
from sweepkit.sweep import stores
from sweepkit.sweep.stores_catalogue import CATALOGUE
from sweepkit.sweep.stores_compose import abandoned_projects

MEGABYTE = "x" * 1_000_000


def never():
    return False


def found():
    return {store.name: store for store in stores.stores_on_disk(never)}


@pytest.mark.parametrize(
    ("name", "platform", "variables", "place"),
    [
        ("npm cache", "linux", {"NPM_CONFIG_CACHE": "~/n"}, "n"),
        ("pnpm store", "linux", {}, ".local/share/pnpm/store"),
        ("pnpm store", "darwin", {}, "Library/pnpm/store"),
        ("pnpm store", "darwin", {"XDG_DATA_HOME": "~/d", "PNPM_HOME": "~/p"}, "p/store"),
        ("Yarn 1 cache", "darwin", {}, "Library/Caches/Yarn"),
        ("uv cache", "darwin", {}, ".cache/uv"),
        ("pip cache", "linux", {"XDG_CACHE_HOME": "~/c"}, "c/pip"),
        ("Go build cache", "darwin", {"XDG_CACHE_HOME": "~/c"}, "Library/Caches/go-build"),
        ("Go build cache", "linux", {"GOCACHE": "off"}, None),
        ("Go module cache", "linux", {"GOPATH": "~/a:/b"}, "a/pkg/mod"),
        ("Claude Desktop's VM", "darwin", {}, "Library/Application Support/Claude/vm_bundles"),
        ("uv cache", "linux", {"UV_CACHE_DIR": "~"}, None),
        ("Codex sessions", "linux", {"CODEX_HOME": "/"}, None),
    ],
)
def test_places(home, monkeypatch, name, platform, variables, place):
    monkeypatch.setattr(sys, "platform", platform)
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    row = next(row for row in CATALOGUE if row.name == name)
    assert stores.place_of(row) == (str(home / place) if place else "")


def test_the_docs_have_every_row():
    page = (ROOT / "docs/reference/stores.md").read_text()
    assert [row.name for row in CATALOGUE if f"| {row.name} |" not in page or row.command not in page] == []


def test_links_are_not_followed_and_a_file_counts_once(home):
    write(home, {"elsewhere/big": MEGABYTE, ".cache/pip/a": MEGABYTE})
    (home / ".cache/uv").symlink_to(home / "elsewhere")
    (home / ".cache/pip/link").symlink_to(home / "elsewhere")
    os.link(home / ".cache/pip/a", home / ".cache/pip/b")
    assert {name: store.bytes // 1_000_000 for name, store in found().items()} == {"pip cache": 1}


def test_a_store_that_is_cut_short_says_so_and_a_small_one_is_still_finished(home):
    write(home, {".npm/_cacache/" + str(number): "x" for number in range(500)})
    write(home, {".cache/pip/a": "x"})
    big, small = stores.stores_on_disk(lambda: True)
    assert (big.bytes_complete, small.bytes_complete) == (False, True)
    assert 0 < big.bytes < found()["npm cache"].bytes


def test_a_sweep_shows_them_and_nothing_can_approve_them(machine, home, monkeypatch):
    planted = [".npm/_cacache/a", ".codex/sessions/a", ".local/share/opencode/opencode.db-wal", ".claude/plugins/a"]
    planted += [".claude/projects/-shop/a.jsonl", ".claude/projects/-shop/memory/b.md", ".claude/worktrees/a"]
    write(home, {**dict.fromkeys(planted, MEGABYTE), ".local/share/opencode/opencode.db": "x", ".cache/uv/a": "x"})
    monkeypatch.setenv("COLUMNS", "80")
    plan = PlanFile(home / "plan.json", machine.sweepkit("sweep", "--out", home / "plan.json"))
    assert {store["name"]: store["bytes"] // 1_000_000 for store in plan.data["stores"]} == {
        "Claude transcripts": 2,
        "Claude's other files": 1,
        "Codex sessions": 1,
        "OpenCode database": 1,
        "npm cache": 1,
        "uv cache": 0,
    }
    report = plan.report.out
    assert "npm cache, ~/.npm/_cacache: `npm cache clean --force`" in report
    assert "Biggest: -shop (2.0 MB)" in report
    assert "uv cache" not in report
    assert [line for line in report.splitlines() if len(line) > 80 and "SUMMARY" not in line] == []

    assert plan.items == []
    before = files_in(home / ".npm")
    assert machine.sweepkit("apply", "--plan", plan.path, "--also", home / ".npm/_cacache", "--apply", expect=None).code
    assert files_in(home / ".npm") == before
    assert sweepkit("sweep", "--kind", "branch", "--json").json["stores"] == []


# Compose.


def stand_in(monkeypatch, home, containers=(), address="unix:///stand-in.sock", sizing="echo 2000"):
    """Returns the file in which it lists what it was asked."""
    rows = [json.dumps([f"id{number}", name, str(folder)]) for number, (name, folder) in enumerate(containers)]
    write(home, {"containers": "\n".join(rows), "asked": ""})
    script = f"""echo "$1 $DOCKER_HOST" >>{home}/asked
case $1 in context) echo {address};; ps) cat {home}/containers;; container) {sizing};; esac"""
    shim(monkeypatch, "docker", script)
    return home / "asked"


def test_no_test_has_the_real_docker():
    assert Path(shutil.which("docker")) == ROOT / "tests/support/bin/docker"


def test_only_a_project_whose_every_folder_is_gone_is_listed(home, monkeypatch):
    (home.parent / "mount-point").mkdir()
    gone = home / "trees/a, b"
    containers = [("gone", gone), ("live", home), ("shared", gone), ("shared", home), ("$(odd)", gone)]
    containers += [("unlabelled", ""), ("inner", "/no-such-top/1"), ("unmounted", home.parent / "mount-point/app")]
    stand_in(monkeypatch, home, containers)
    [store] = abandoned_projects(never)
    assert (store.path, store.bytes, store.command) == (str(gone), 2000, "docker compose -p gone down")


def test_a_remote_engine_is_never_asked(home, monkeypatch):
    asked = stand_in(monkeypatch, home, [("gone", home / "gone")], address="ssh://build.example.com")
    assert abandoned_projects(never) == []
    monkeypatch.setenv("DOCKER_HOST", "tcp://build.example.com:2376")
    assert abandoned_projects(never) == []
    assert asked.read_text().split() == ["context"]


def test_a_docker_that_hangs_is_ended_and_what_it_had_said_is_kept(home, monkeypatch):
    hang = f"trap '' INT TERM; echo $$ >{home}/pid.new; mv {home}/pid.new {home}/pid; exec sleep 600"
    stand_in(monkeypatch, home, [("gone", home / "gone")], sizing=hang)
    [store] = abandoned_projects((home / "pid").exists)
    assert (store.bytes, store.bytes_complete) == (0, False)
    with pytest.raises(ProcessLookupError):
        os.kill(int((home / "pid").read_text()), 0)


def test_a_search_in_the_background_stops_when_told_and_a_stuck_one_is_given_up(home):
    def until_told(should_stop):
        while not should_stop():
            pass
        return "so far"

    os.mkfifo(home / "stuck")
    with Background(until_told, 0, 600) as willing, Background(lambda _: (home / "stuck").read_text(), 0, 600) as stuck:
        assert (willing.finish(), stuck.finish()) == ("so far", None)


@pytest.mark.parametrize(
    ("name", "variable", "own"),
    [
        ("uv cache", "UV_CACHE_DIR", ["CACHEDIR.TAG", ".gitignore", ".lock", "archive-v0/a", ".tmpA1b2C3/a"]),
        ("Yarn 1 cache", "YARN_CACHE_FOLDER", ["v6/a", ".DS_Store"]),
        ("Go module cache", "GOMODCACHE", ["cache/lock", "golang.org/x/a", "go.opencensus.io@v0.24.0/a"]),
    ],
)
def test_no_command_is_shown_that_would_delete_a_persons_files(home, monkeypatch, name, variable, own):
    monkeypatch.setenv(variable, str(home / "big"))
    write(home / "big", dict.fromkeys(own, "x"))
    assert found()[name].command
    write(home / "big", {"thesis/data": "x", "notes.txt": "x"})
    store = found()[name]
    assert not store.command
    assert "notes.txt" in store.advice
    assert "thesis/" in store.advice
