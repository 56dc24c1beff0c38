import shlex
import sys

import pytest

from support.bundle import make_bundle
from support.tools import shim


@pytest.fixture
def bundle(home, monkeypatch):
    shim(monkeypatch, "python3", f'exec {shlex.quote(sys.executable)} "$@"')
    return make_bundle(home / "my tools/sweepkit")
