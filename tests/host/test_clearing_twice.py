"""What one clearing leaves in a folder, a second leaves too, although the first deleted most of the evidence."""

import os
import shutil

import pytest

from support import installs
from support.layouts import LAYOUTS
from support.project import write
from sweepkit.host.build_output.catalogue import CATALOGUE
from sweepkit.host.build_output.folders import describe, recognise
from sweepkit.host.build_output.proof import delete_accounted, prove

_HOUR = 3600


def clear_in_place(project, name):
    output = recognise(str(project), name)
    if output:
        proof, markers = prove(output), describe(str(project), name).markers
        accounted = {path: status for path, status in proof.accounted.items() if path not in markers}
        delete_accounted(proof._replace(accounted=accounted))


def edits_lost_the_second_time(project, name):
    """Each file in turn is edited, an hour after the build."""
    folder, original = project / name, project.with_name("original")
    installs.copy_install(folder, original)
    paths = [path for path in folder.rglob("*") if path.is_file() and not path.is_symlink()]
    edited_at = max(path.stat().st_mtime for path in paths) + _HOUR
    lost = []
    for path in paths:
        with open(path, "a") as file:
            file.write("mine")
        os.utime(path, (edited_at, edited_at))
        clear_in_place(project, name)
        if path.exists():
            clear_in_place(project, name)
            if not path.exists():
                lost.append(str(path.relative_to(folder)))
        shutil.rmtree(folder, ignore_errors=True)
        installs.copy_install(original, folder)
    return lost


def is_cleared_in_place(layout):
    rows = [row for row in CATALOGUE if row.tool == layout.tool and layout.folder.endswith(tuple(row.names) or "")]
    return not any(row.leftovers_break_install for row in rows)


@pytest.mark.parametrize(
    "layout", list(filter(is_cleared_in_place, LAYOUTS)), ids=lambda layout: f"{layout.tool} {layout.folder}"
)
def test_a_layout_of_the_catalogue(home, layout):
    write(home / "app", layout.project)
    write(home / "app" / layout.folder, layout.made)
    assert edits_lost_the_second_time(home / "app", layout.folder) == []


def test_cargo(home):
    installs.build_with_cargo(home / "app")
    installs.shell(home / "app", "cargo doc --offline")
    assert edits_lost_the_second_time(home / "app", "target") == []


def test_cargo_builds_again_over_the_fingerprint_that_stays(home):
    target = installs.build_with_cargo(home / "app")
    edited = next(target.glob("debug/deps/libmy_app-*.rlib"))
    os.utime(edited, (edited.stat().st_mtime + _HOUR,) * 2)
    clear_in_place(home / "app", "target")
    assert [path.name for path in target.glob("debug/.fingerprint/*/*")] == ["lib-my_app.json"]
    installs.shell(home / "app", "cargo build --offline && target/debug/my-app")


def test_cmake(home):
    installs.build_with_cmake(home / "app")
    assert edits_lost_the_second_time(home / "app", "build") == []
