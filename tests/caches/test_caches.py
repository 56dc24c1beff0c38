"""Browser leftovers on disk. `delete` runs only on Linux, where every target is under the test's HOME or TMPDIR."""

import json
import os
import plistlib
import shlex
import shutil
import subprocess
import sys
import time

import pytest

from support import faults
from support.commands import PlanFile, argv, sweepkit
from support.project import files_in, write
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.caches import targets
from sweepkit.kinds.caches.scan import scan_caches

C = "Library/Caches" if sys.platform == "darwin" else ".cache"
PLAYWRIGHT = f"{C}/ms-playwright"


class Caches(PlanFile):
    """Code-sign clones lie outside any HOME, so they are taken out before anything acts."""

    def __init__(self, home, *arguments):
        super().__init__(home / "plan.json", sweepkit("chromes", "--out", home / "plan.json", *arguments))
        self.items[:] = [item for item in self.items if item["path"].startswith(str(home.parent))]
        self.save()
        self.judged = {
            os.path.relpath(each["path"], home): (each["verdict"], each["reasons"][0]["code"]) for each in self.items
        }


def make(home, paths, hours=3):
    write(home, {f"{path}/data": "x" for path in paths})
    for path in paths:
        for each in (home / path / "data", home / path):
            os.utime(each, (time.time() - hours * 3600,) * 2)


def link_package(home):
    listing = [
        {"name": "chromium-headless-shell", "revision": "1200"},
        {"name": "webkit", "revision": "2400", "revisionOverrides": {"mac14-arm64": "2251"}},
    ]
    links = {f"{PLAYWRIGHT}/.links/a": f"{home}/app/pw"}
    write(home, {**links, "app/pw/browsers.json": json.dumps({"browsers": listing})})


MAYBE_PINNED, REFUSED = ("ask", "installed"), ("blocked", "refused")
TABLE = {
    f"{PLAYWRIGHT}/chromium-1100": ("safe", "unneeded"),
    f"{PLAYWRIGHT}/chromium_headless_shell-1200": MAYBE_PINNED,
    f"{PLAYWRIGHT}/webkit_mac14_arm64_special-2251": MAYBE_PINNED,
    ".cache/puppeteer/chrome/linux-99.0.1": MAYBE_PINNED,
    ".cache/puppeteer/chrome/linux-131.0.1": MAYBE_PINNED,
    ".cache/puppeteer/chrome/mac_arm-98.0.1": MAYBE_PINNED,
    ".cache/rebrowser-puppeteer/chrome/linux-1.0": MAYBE_PINNED,
    ".cache/selenium/chromedriver/linux64/120.0": MAYBE_PINNED,
    ".cache/selenium/chromedriver/linux64/121.0": MAYBE_PINNED,
    f"{C}/Cypress/13.9.0": MAYBE_PINNED,
    f"{C}/Cypress/13.10.0": MAYBE_PINNED,
    f"{C}/ms-playwright-go/1.50.1": MAYBE_PINNED,
    ".agent-browser/browsers/chrome-140.0": MAYBE_PINNED,
    **dict.fromkeys(
        f"../tmp/{name}-x"
        for name in ("playwright_firefoxdev_profile", "puppeteer_dev_chrome_profile", "agent-browser-chrome")
    ),
    "Library/Caches/chromium": ("ask", "browser-cache"),
    **dict.fromkeys((f"{PLAYWRIGHT}/mcp-chrome-1", f"{PLAYWRIGHT}/daemon", f"{C}/ms-playwright-mcp"), REFUSED),
    ".cache/chrome-devtools-mcp/chrome-profile-beta": REFUSED,
}
TABLE = {path: verdict or ("safe", "throwaway") for path, verdict in TABLE.items()}
BYSTANDERS = [f"{PLAYWRIGHT}/my-notes-1", f"{C}/Cypress/cy", ".config/google-chrome/Default", "../tmp/other"]


def test_version_by_version_and_never_a_login(machine, home):
    make(home, [*TABLE, *BYSTANDERS])
    link_package(home)
    write(home, {".cache/selenium/se-config.toml": "", f"{C}/Cypress/13.9.0/big": os.urandom(30_000_000)})
    plan = json.loads(machine.sweepkit("chromes", "--json").out)
    found = {
        os.path.relpath(each["path"], home): (each["verdict"], each["reasons"][0]["code"]) for each in plan["items"]
    }
    assert found == TABLE
    before, report = files_in(home.parent), machine.sweepkit("chromes").out
    assert all(word in report for word in ("SAFE", "REFUSE", "npx playwright install chromium-headless-shell"))
    assert files_in(home.parent) == before

    ran = machine.sweepkit("chromes", "delete")
    assert list(ran.summary)[:5] == ["mode", "freed_mb", "deleted", "skipped", "failed"]
    assert ran.summary["deleted"] == 4
    assert [path for path in TABLE if not (home / path).exists()] == [
        path for path in TABLE if TABLE[path][0] == "safe"
    ]
    assert len((home / ".sweepkit/cleanup.log").read_text().splitlines()) == 4
    machine.sweepkit("chromes", "delete", "--include", "installed")
    spared = [path for path in TABLE if TABLE[path] in (REFUSED, ("ask", "browser-cache"))]
    assert [path for path in TABLE if (home / path).exists()] == spared
    assert all((home / path).exists() for path in (*BYSTANDERS, ".cache/selenium/se-config.toml"))


def test_what_is_in_use_stays_even_if_that_began_after_the_scan(home, processes, probe):
    read, run, named, idle = paths = [f"{PLAYWRIGHT}/chromium-{number}" for number in (1, 2, 3, 33)]
    make(home, [*paths, "../tmp/playwright-artifacts-x"])
    shutil.copy(shutil.which("sh"), home / run / "chrome")
    plan = Caches(home)
    processes.python(home / PLAYWRIGHT, f"file = open('{os.path.basename(read)}/data')")
    processes.start(home / run / "chrome", cwd=home, send="echo up\n")
    processes.python(home, f"# --executable={home / named}/chrome --remote-debugging-pipe")
    assert plan.apply(expect=1).summary["done"] == 1
    assert [path for path in paths if not (home / path).exists()] == [idle]
    assert (home / "../tmp/playwright-artifacts-x").exists()
    assert "IN USE" in Caches(home).report.out


def test_a_lock_an_unreadable_package_and_a_fresh_profile_block(home):
    make(home, [f"{PLAYWRIGHT}/chromium-1", "../tmp/agent-browser-chrome-a"])
    os.utime(home / "../tmp/agent-browser-chrome-a/data")
    link_package(home)
    write(home, {"app/pw/browsers.json": "{"})
    assert sorted(Caches(home).judged.values()) == [("blocked", "recent"), ("blocked", "unreadable")]
    (home / PLAYWRIGHT / "__dirlock").mkdir()
    assert Caches(home).judged[f"{PLAYWRIGHT}/chromium-1"] == ("blocked", "in-use")


def test_a_copy_of_a_throwaway_is_not_deleted_unasked(home):
    generated = ["playwright-artifacts-a1B2c3", "agent-browser-chrome-0b9d6c1e-5f0a-4c57-9a44-2f1d8e7b3c60"]
    copies = ["playwright-artifacts-a1B2c3 copy", "puppeteer_dev_chrome_profile-q7RtZp.bak"]
    make(home, [f"../tmp/{name}" for name in generated + copies])
    sweepkit("chromes", "delete")
    assert [name for name in generated + copies if (home / "../tmp" / name).exists()] == copies


def test_a_throwaway_with_a_checkout_in_it_is_refused(home):
    profile = "../tmp/playwright-artifacts-a1B2c3"
    make(home, [f"{profile}/downloads/site/.git", profile])
    caches = Caches(home)
    assert caches.judged == {profile: ("blocked", "refused")}
    assert caches.items[0]["reasons"][0]["text"].endswith("it holds a git checkout")


def test_no_symlink_is_followed_and_no_profile_passes_for_a_download(home):
    make(home, ["precious/1.0", "precious/2.0", f"{PLAYWRIGHT}/chromium-2", f"{PLAYWRIGHT}/chromium-3/Default"])
    for link in (f"{PLAYWRIGHT}/chromium-1", f"{PLAYWRIGHT}/chromium-2/link", f"{C}/Cypress"):
        os.symlink(home / "precious", home / link)
    before = files_in(home / "precious")
    assert Caches(home, "--include", "installed").apply().summary["done"] == 1
    assert files_in(home / "precious") == before
    assert sorted(os.listdir(home / PLAYWRIGHT)) == [
        "chromium-1",
        "chromium-3",
    ]


@pytest.mark.parametrize("variable", ["PLAYWRIGHT_BROWSERS_PATH", "XDG_CACHE_HOME", "TMPDIR"])
def test_a_variable_that_points_at_the_home_folder_is_refused(home, monkeypatch, variable):
    make(home, ["chromium-1", "Cypress/1.0", "Cypress/2.0", "agent-browser-chrome-a"])
    monkeypatch.setenv(variable, str(home))
    plan = Caches(home)
    assert set(plan.judged.values()) <= {REFUSED}
    assert f"{variable} points at the home folder" in plan.report.out or (sys.platform, variable[0]) == ("darwin", "X")


def test_in_a_folder_that_the_user_chose_a_name_is_not_enough(home, monkeypatch):
    make(home, ["tools/android-34", "tools/chromium-1/INSTALLATION_COMPLETE"])
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(home / "tools"))
    assert Caches(home).judged == {"tools/chromium-1": ("safe", "unneeded")}


def test_an_edited_plan_deletes_nothing_else(home):
    make(home, [f"{PLAYWRIGHT}/chromium-1", f"{PLAYWRIGHT}/daemon", "precious"])
    plan = Caches(home)
    plan.find("chromium-1", "cache")["path"] = str(home / "precious")
    plan.find("daemon", "cache")["verdict"] = "safe"
    plan.save()
    ran = plan.apply(expect=1)
    assert ran.summary["skipped"] == 2
    assert "it holds browser profiles, with their logins" in ran.out


def test_a_disk_too_full_for_the_journal_can_still_be_freed(home):
    make(home, [f"{PLAYWRIGHT}/chromium-1"])
    assert Caches(home).apply(prefix=faults.prefix("full", 1)).summary["done"] == 1


def test_freed_space_is_measured_on_the_file_system(machine, home):
    (home / C).mkdir()
    fill = (
        f"mkdir -p {PLAYWRIGHT}/chromium-1 && cd {PLAYWRIGHT} && head -c 9000000 /dev/zero >kept && ln kept chromium-1"
    )
    delete = shlex.join(argv("chromes", "delete"))
    script = f"mount -t tmpfs none {C} && {fill} && head -c 4000000 /dev/zero >chromium-1/own && {delete}"
    said = subprocess.check_output([*machine.unshare(0), "sh", "-c", script], cwd=home, text=True)
    assert " 13 MB " in said
    assert "freed_mb=4 " in said


def test_code_sign_clones(home, processes, monkeypatch):
    ids = ("com.google.Chrome", "com.brave.Browser", "com.openai.codex", "com.example.Other")
    make(home, [f"X/{name}.code_sign_clone" for name in ids])
    monkeypatch.setattr(targets, "CLONES", str(home / "X"))
    write(home, {"New.app/Contents/Info.plist": plistlib.dumps({"CFBundleIdentifier": "com.openai.codex"})})
    for program in (home / "Brave Browser", home / "New.app/Contents/Renamed"):
        shutil.copy(shutil.which("sh"), program)
        processes.start(program, "-c", "echo Google Chrome; read line", cwd=home)
    table = read_table()
    table.others = list(table.by_pid.values())  # a scan passes over its own children
    items = scan_caches(table, []).items
    found = {os.path.basename(item.data.path)[:-16]: item.reasons[0].code for item in items if item.data.apparent}
    assert found == dict(zip(ids, ("app-stopped", "in-use", "in-use", "refused")))


def test_bad_arguments_exit_2():
    assert "--do-it goes with kill-orphans" in sweepkit("chromes", "scan", "--do-it", expect=2).err
    assert "invalid choice" in sweepkit("chromes", "purge", expect=2).err


def test_a_folder_that_cannot_be_read_is_blocked(machine, home):
    make(home, [f"{PLAYWRIGHT}/chromium-1"])
    (home / PLAYWRIGHT / "chromium-1").chmod(0)
    assert "it cannot be checked" in machine.sweepkit("chromes", "delete").out
    (home / PLAYWRIGHT / "chromium-1").chmod(0o700)


def test_looking_up_one_path_agrees_with_the_whole_listing(home):
    make(home, [*TABLE, *BYSTANDERS, ".cache/puppeteer/.hidden/linux-1.0"])
    link_package(home)
    listed = {target.path: target for target in targets.find_targets()}
    assert len(listed) >= len(TABLE)
    for path in [*listed, *map(str, home.parent.rglob("*"))]:
        assert targets.find_target(path) == listed.get(path)
    for spelling in ("chromium-1100/", "./chromium-1100", "daemon/../chromium-1100", "chromium-9"):
        assert targets.find_target(f"{home}/{PLAYWRIGHT}/{spelling}") is None
