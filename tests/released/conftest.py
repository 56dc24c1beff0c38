"""Each test here runs once for each archive in fixtures/releases."""

import subprocess

import pytest

from released.scene import Scene
from released.versions import ARCHIVES, Version, name_of
from support.tools import ROOT


@pytest.fixture(scope="session", params=ARCHIVES, ids=name_of)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release").resolve()
    subprocess.run(["tar", "-xzf", request.param, "-C", folder], check=True)
    return Version(folder / "scripts")


@pytest.fixture
def current():
    return Version(ROOT / "scripts")


@pytest.fixture
def scene(release, project, machine, home, monkeypatch):
    """Whatever scans, deletes or signals runs in the machine's pid namespace. Without one, the test does not run."""
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", str(home.parent / "tmp"))
    return Scene(release, project, machine, home)
