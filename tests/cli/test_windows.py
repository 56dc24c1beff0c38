import subprocess
import sys

import pytest

from support.tools import ROOT

SCRIPTS = sorted(path.name for path in (ROOT / "scripts").glob("*.py"))
AS_ON_WINDOWS = f"""
import runpy, sys
sys.path.insert(0, {str(ROOT / "scripts")!r})
sys.platform = "win32"
sys.modules.update(fcntl=None, pwd=None, termios=None)
"""
STARTS = {name: f"runpy.run_path({str(ROOT / 'scripts' / name)!r}, run_name='__main__')" for name in SCRIPTS}
STARTS["sweepkit"] = "from sweepkit.cli.main import main; main()"


@pytest.mark.parametrize("name", STARTS)
def test_windows_gets_one_line(name):
    command = [sys.executable, "-c", AS_ON_WINDOWS + STARTS[name], "--help"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "sweepkit: Windows is not supported, use WSL\n")
