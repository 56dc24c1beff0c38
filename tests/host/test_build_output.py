"""The proof for each file, on what the real tools make."""

import json
import os
import random
import time

import pytest

from support import installs
from support.project import git, write
from sweepkit.host.build_output.folders import outputs_filling, recognise
from sweepkit.host.build_output.proof import changed_since, delete_accounted, list_files, prove
from sweepkit.host.build_output.timeline import Timeline

CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
A_MOMENT = 0.6  # longer than an install stays quiet


@pytest.fixture
def app(home):
    (home / "app").mkdir()
    return home / "app"


def proof_of(folder):
    return prove(recognise(str(folder.parent), folder.name))


def add_a_file_to_every_folder(folder):
    added = [os.path.join(inner, "mine.txt") for inner, _, _ in os.walk(folder)]
    write(folder, dict.fromkeys(added, "mine"))
    return {os.path.relpath(path, folder) for path in added}


def edit(folder, path):
    with open(folder / path, "ab") as file:
        file.write(b"\nmine\n")


@pytest.mark.parametrize("tool", installs.TOOLS)
def test_an_install_is_accounted_for_and_whatever_a_person_adds_or_edits_is_not(app, home, tool):
    folder = installs.install(tool, app, home / "downloads")
    files, untouched = list_files(str(folder))[0], proof_of(folder)
    unaccounted_bytes = sum(files[path].st_size for path in files.keys() - untouched.accounted.keys())
    assert unaccounted_bytes < 0.01 * sum(status.st_size for status in files.values())

    time.sleep(A_MOMENT)
    editable = sorted(path for path in files if not (folder / path).is_symlink() and not path.endswith(".pyc"))
    editable = [path for path in editable if path != ".modules.yaml"]  # pnpm's record, which dates the install
    for path in random.Random(tool).sample(editable, 25):
        before = (folder / path).read_bytes()
        edit(folder, path)
        output = recognise(str(app), folder.name)  # it is no longer recognised once its record is damaged
        assert output is None or path not in prove(output).accounted
        (folder / path).write_bytes(before)
        os.utime(folder / path, ns=(files[path].st_atime_ns, files[path].st_mtime_ns))
    assert add_a_file_to_every_folder(folder).isdisjoint(proof_of(folder).accounted)


@pytest.mark.parametrize("tool", installs.TOOLS)
def test_a_later_install_does_not_cover_an_earlier_edit(app, home, tool):
    folder = installs.install(tool, app, home / "downloads")
    edited = sorted(folder.glob("**/lib/deep/part3.*" if tool != "cargo" else "debug/deps/*.rlib"))[0]
    time.sleep(A_MOMENT)
    edit(folder, edited)
    added = edited.with_name("mine.txt")
    added.write_text("mine")
    installs.install_again(tool, app, home / "downloads")
    # Some installers put the package back as it was, and so discard the changes themselves.
    present = {path.name for path in (edited, added) if path.exists() and path.read_bytes().strip().endswith(b"mine")}
    assert present or tool in ("pnpm-hoisted", "yarn")
    proof = proof_of(folder)
    delete_accounted(proof)
    assert {path.name for path in (edited, added) if path.exists()} >= present
    assert len(proof.unaccounted) < 6


@pytest.mark.parametrize("tool", ["npm", "pnpm", "venv"])
def test_an_old_time_hides_nothing(app, home, tool):
    folder = installs.install(tool, app, home / "downloads")
    time.sleep(A_MOMENT)
    edited, other = sorted(folder.glob("**/lib/deep/part3.*"))[0], sorted(folder.glob("**/lib/part1.*"))[-1]
    status = edited.stat()
    edited.write_bytes(edited.read_bytes().replace(b"'", b'"'))
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))
    moved_in = other.with_name("key.pem")
    moved_in.write_text("mine")
    os.utime(moved_in, (1e9, 1e9))
    delete_accounted(proof_of(folder))
    assert b'"' in edited.read_bytes()
    assert moved_in.read_text() == "mine"


@pytest.mark.parametrize("tool", ["npm", "pnpm-copy"])
def test_a_package_that_was_rewritten_whole_before_a_later_install(app, home, tool):
    folder = installs.install(tool, app, home / "downloads")
    time.sleep(A_MOMENT)
    package = (folder / "alpha").resolve()
    for path in package.rglob("*.js*"):
        path.write_bytes(path.read_bytes())
    edit(package, "part1.js")
    time.sleep(A_MOMENT)
    installs.install_again(tool, app, home / "downloads")
    assert proof_of(folder).unaccounted == [str(package.relative_to(folder) / "part1.js")]


def test_a_command_that_was_replaced_with_an_old_time(app, home):
    folder = installs.install("npm", app, home / "downloads")
    status = (folder / "alpha/cli.js").stat()
    edit(folder, "alpha/cli.js")
    os.utime(folder / "alpha/cli.js", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert proof_of(folder).unaccounted == ["alpha/cli.js"]


def test_what_lies_between_the_packages(app, home):
    folder = installs.install("npm", app, home / "downloads")
    caches = {".cache/babel-loader/a.json": "x", ".vite/deps/react.js": "x"}
    caches.update({".cache/alpha/state.json": "x", ".cache/other/0123456789abcdef.json": "x"})
    write(
        folder,
        {
            **caches,
            ".cache/notes.md": "mine",
            ".cache/scraped/pages.csv": "mine",
            ".bin/deploy": "#!/bin/sh\n",
            "own/package.json": "{}",
            "own/index.js": "x",
        },
    )
    for path in ("own/package.json", "own/index.js"):
        os.utime(folder / path, (1e9, 1e9))
    (folder / "linked").symlink_to(home)
    git(folder / "@scope/beta", "init", "-q")
    assert proof_of(folder).unaccounted == [
        ".bin/deploy",
        ".cache/notes.md",
        ".cache/scraped",
        "@scope",
        "linked",
        "own",
    ]
    delete_accounted(proof_of(folder))
    assert git(folder / "@scope/beta", "status", "--porcelain", "cli.js") == "?? cli.js"


def test_a_workspace_is_covered_by_the_record_above_it(app, home):
    installs.install("pnpm", app, home / "downloads")
    manifest = {"name": "ui", "dependencies": {"alpha": f"file:{home}/downloads/alpha.tgz"}}
    write(app, {"pnpm-workspace.yaml": "packages: ['packages/*']\n", "packages/ui/package.json": json.dumps(manifest)})
    installs.install("pnpm", app, home / "downloads")
    proof = prove(recognise(str(app), "packages/ui/node_modules"))
    assert (sorted(proof.accounted), proof.unaccounted) == ([".bin/alpha", "alpha"], [])
    assert recognise(str(app / "packages"), "ui/node_modules") is None


def test_a_secret_in_activate_and_a_damaged_record(app, home):
    folder = installs.install("venv", app, home / "downloads")
    record = next(folder.glob("**/RECORD"))
    status = (folder / "bin/activate").stat()
    edit(folder, "bin/activate")
    os.utime(folder / "bin/activate", ns=(status.st_atime_ns, status.st_mtime_ns))  # as if in the same instant
    assert proof_of(folder).unaccounted == ["bin/activate"]
    record.write_bytes(b"\0\xff damaged")
    assert not [path for path in proof_of(folder).accounted if path.endswith(".py")]


def test_what_is_written_after_the_proof_is_noticed_and_stays(app, home):
    folder = installs.install("npm", app, home / "downloads")
    proof = proof_of(folder)
    edit(folder, "alpha/part1.js")
    write(folder, {"alpha/lib/new.js": "mine"})
    assert changed_since(proof, str(folder)) == ["alpha/lib/new.js", "alpha/part1.js"]
    delete_accounted(proof)
    assert sorted(list_files(str(folder))[0]) == ["alpha/lib/new.js", "alpha/part1.js"]


@pytest.mark.parametrize(
    "files",
    [
        {"data/CACHEDIR.TAG": CACHE_TAG, "data/results.csv": "x"},
        {"target/CACHEDIR.TAG": CACHE_TAG, "target/debug/app": "x"},
        {"target/debug/app": "x", "Cargo.toml": ""},
        {"data/CACHEDIR.TAG": CACHE_TAG, "data/results.csv": "x", "Cargo.toml": ""},
        {"node_modules/a/package.json": "{}", "package.json": "{}"},
        {"node_modules/.package-lock.json": "{damaged", "package.json": "{}"},
        {"node_modules/.package-lock.json": "[]", "package.json": "{}"},
        {"node_modules/.modules.yaml": "", "package.json": "{}"},
        {"node_modules/.package-lock.json": '{"packages": {}}'},
        {".mypy_cache/3.11/a.data.json": "x"},
        {"wrapper/__pycache__/a.pyc": "x", "wrapper/mine.py": "x"},
    ],
    ids=lambda files: " ".join(files),
)
def test_a_name_or_a_tag_alone_is_no_evidence(app, files):
    write(app, files)
    assert outputs_filling(str(app), next(iter(files)).partition("/")[0]) == []


@pytest.mark.parametrize(
    "folder, made",
    [
        ("__pycache__", "a.cpython-311.pyc"),
        (".pytest_cache", "v/cache/lastfailed"),
        (".mypy_cache", "3.11/os/path.data.json"),
        (".ruff_cache", "0.9.1/1234567"),
        (".next", "cache/webpack/client-production/0.pack"),
        (".turbo", "cache/0123456789abcdef.tar.zst"),
    ],
)
def test_the_caches_of_known_tools(app, folder, made):
    write(app, {"package.json": "{}", f"{folder}/CACHEDIR.TAG": CACHE_TAG, f"{folder}/{made}": "x"})
    write(app / folder, {"mine.txt": "x"})
    proof = proof_of(app / folder)
    assert made in proof.accounted
    assert "mine.txt" in proof.unaccounted


@pytest.mark.parametrize(
    "own, others, together",
    [
        ([0, 0.1, 0.2], [], 3),
        ([0, 0.1, 1.0], [], 2),
        ([0, 0.1, 1.0], [0.4, 0.7], 3),  # other packages were being unpacked meanwhile
        ([0, *[1.5] * 20], [], 21),  # a download stalled
        ([0, *[60] * 20], [], 1),
    ],
)
def test_which_files_were_written_together(own, others, together):
    writes = {f"own{number}": 1000 + moment for number, moment in enumerate(own)}
    timeline = Timeline({**writes, **{f"other{moment}": 1000 + moment for moment in others}}, lambda _: 100)
    assert len(timeline.first_written(writes)) == together
