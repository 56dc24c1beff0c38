"""Downloads that a project may still be pinned to."""

import json
import os
import re
import sys

import pytest

from support.commands import PlanFile, pasted, sweepkit
from support.project import commit, write
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import read_plan, write_plan
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.caches.data import Options
from sweepkit.kinds.caches.kinds import CACHE
from sweepkit.kinds.caches.scan import find_caches
from sweepkit.reports.acting import carry_out_safe

C = "Library/Caches" if sys.platform == "darwin" else ".cache"
PLAYWRIGHT = f"{C}/ms-playwright"
CHROME = ".cache/puppeteer/chrome/linux-121.0.6167.85"
REVISIONS = "exports.PUPPETEER_REVISIONS = Object.freeze({\n    chrome: '121.0.6167.85',\n    firefox: 'latest',\n});"
BROWSERS = json.dumps({"browsers": [{"name": "chromium", "revision": "1200"}]})


def scan(home, *checkouts):
    """As a sweep scans them, without the code-sign clones, which lie outside any HOME."""
    found = find_caches(read_table(), Options(), list(map(str, checkouts)))
    items = [item for item in found if item.data.path.startswith(str(home))]
    write_plan(Plan(CACHE.tool, items), str(home / "plan.json"))
    return PlanFile(home / "plan.json", None)


@pytest.mark.parametrize(
    ("workspace", "package"),
    [
        (".", "puppeteer-core"),
        (".", "rebrowser-puppeteer-core"),
        (".", ".pnpm/puppeteer-core@21.11.0/node_modules/puppeteer-core"),
        (".", "@scope/tool/node_modules/puppeteer-core"),
        ("packages/untracked", "puppeteer-core"),
        ("a/b/c/tracked", "puppeteer-core"),
    ],
)
def test_an_older_download_is_an_ask_that_names_who_pins_it(project, home, workspace, package):
    worktree = project.worktree("task", home / "trees/task")
    commit(worktree, {"a/b/c/tracked/package.json": "{}"})
    write(worktree / workspace, {f"node_modules/{package}/lib/cjs/puppeteer/revisions.js": REVISIONS})
    write(home, {f"{CHROME}/chrome": "old", ".cache/puppeteer/chrome/linux-140.0.1/chrome": "new"})
    plan = scan(home, project.root)
    old, new = plan.find("linux-121.0.6167.85", "cache"), plan.find("linux-140.0.1", "cache")
    assert (old["verdict"], new["verdict"]) == ("ask", "ask")
    assert (old["pinned_by"], new["pinned_by"]) == ([str(worktree / workspace)], [])
    assert old["reasons"][0]["text"] == "it is pinned by " + os.path.normpath(f"~/trees/task/{workspace}")


def test_an_approved_ask_applies_though_apply_sees_no_project(project, home):
    write(home, {f"{C}/Cypress/13.9.0/app": "x", f"{PLAYWRIGHT}/chromium-1200/chrome": "x"})
    packages = {"cypress/package.json": '{"version": "13.9.0"}', "playwright-core/browsers.json": BROWSERS}
    write(project.root / "node_modules", packages)
    plan = scan(home, project.root)
    assert [(item["verdict"], item["pinned_by"]) for item in plan.items] == [("ask", [str(project.root)])] * 2
    assert plan.apply("--also", plan.items[0]["id"], "--also", plan.items[1]["id"]).summary["done"] == 2


def test_a_damaged_package_or_repository_hides_no_other_pin(project, home):
    write(home, {f"{CHROME}/chrome": "x", "not-a-repository/file": ""})
    packages = {"cypress/package.json": "{", "puppeteer-core/lib/esm/puppeteer/revisions.js": REVISIONS}
    write(project.root / "node_modules", packages)
    (item,) = scan(home, home / "not-a-repository", project.root).items
    assert item["pinned_by"] == [str(project.root)]


def link_playwright(home, package):
    write(package, {"browsers.json": BROWSERS})
    write(home / PLAYWRIGHT, {".links/a": str(package), "chromium-1200/chrome": "x", "chromium-1100/chrome": "x"})


def test_a_playwright_whose_project_was_renamed_may_need_any_build(home):
    link_playwright(home, home / "app/node_modules/playwright-core")
    earlier = scan(home)
    assert earlier.verdict("chromium-1100", "cache") == ("safe", "unneeded")
    (home / "app").rename(home / "renamed")
    assert earlier.apply(expect=1).summary["skipped"] == 1
    plan = scan(home)
    assert [item["verdict"] for item in plan.items] == ["ask", "ask"]
    assert "moved or deleted may need it (it was at ~/app/" in plan.items[0]["reasons"][0]["text"]


def test_a_link_that_the_same_apply_breaks_does_not_hold_back_an_unneeded_build(project, home):
    worktree = project.landed_worktree("done")
    link_playwright(home, worktree / "node_modules/playwright-core")
    plan = project.scan("--offline")
    plan.items += scan(home).items
    plan.save()
    assert plan.apply().summary["done"] == 2
    assert sorted(os.listdir(home / PLAYWRIGHT)) == [".links", "chromium-1200"]


def test_the_suggested_commands_show_the_downloads_and_delete_nothing(home):
    write(home, {f"{CHROME}/chrome": "x"})
    report = sweepkit("chromes", "--save").out
    name_each = pasted(re.search("To see the steps: (.*)", report)[1])
    assert name_each[-2] == "--also"
    assert sweepkit("apply", *name_each[2:]).summary["would"] == 1
    take_all = pasted(re.search("also deletes .*: (.*)", report)[1])
    assert take_all[2:] == ["--include", "installed", "--save"]
    assert "To see the steps" in sweepkit("chromes", *take_all[2:]).out
    assert (home / CHROME / "chrome").exists()


@pytest.mark.parametrize(
    ("files", "words"), [({}, "none of its files was deleted"), ({"top": "x"}, "partly deleted (1 file gone for good)")]
)
def test_a_deletion_that_fails_says_how_far_it_got(home, monkeypatch, files, words):
    write(home / PLAYWRIGHT / "chromium-1", {**files, "deep/stuck": "x"})
    plan = scan(home)
    unlink = os.unlink

    def refuse_one(path, **options):
        if str(path).endswith("/stuck"):
            raise PermissionError(1, "Operation not permitted", path)
        unlink(path, **options)

    monkeypatch.setattr(os, "unlink", refuse_one)
    (outcome,) = carry_out_safe(read_plan(str(plan.path), [CACHE]), CACHE).outcomes
    assert outcome.status == "failed"
    assert words in outcome.message
