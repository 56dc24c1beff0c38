"""Every test runs with its own HOME and TMPDIR, and with no setting of the machine's."""

import os
import signal
import tempfile

import pytest

from support.processes import Processes
from support.project import Project
from support.tools import need

# A shell starts background jobs with SIGINT ignored, and children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

_INHERITED = ("PATH", "CI", "LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST", "COVERAGE_PROCESS_START", "SWEEPKIT_TEST_TOOLS")
_GIT_CONFIG = """\
[user]
    name = Dev
    email = dev@example.com
[init]
    defaultBranch = main
[protocol "file"]
    allow = always
[advice]
    detachedHead = false
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    top = tmp_path.resolve()
    for name in set(os.environ) - set(_INHERITED):
        monkeypatch.delenv(name)
    for name in ("home", "tmp"):
        (top / name).mkdir()
    (top / "home/.gitconfig").write_text(_GIT_CONFIG)
    sealed = {"HOME": top / "home", "TMPDIR": top / "tmp", "GIT_CEILING_DIRECTORIES": top}
    for name, value in {**sealed, "GIT_CONFIG_NOSYSTEM": 1, "GIT_EDITOR": "true", "PYTHONUTF8": 1}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(top)
    return top / "home"


@pytest.fixture
def project(home):
    return Project.with_origin(home / "code/app", home.parent / "origin.git")


@pytest.fixture
def processes():
    started = Processes()
    yield started
    started.end_all()


@pytest.fixture(params=["proc", "ps"])
def probe(request, monkeypatch):
    """Runs a test on both process back ends."""
    if request.param == "ps":
        need("ps", "lsof")
        monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    return request.param
