"""Make a virtual environment and install a requirements file into it: make_venv.py FOLDER REQUIREMENTS."""

import subprocess
import sys

folder, requirements = sys.argv[1:]
if subprocess.call([sys.executable, "-m", "venv", "--clear", folder]):
    sys.exit("Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.")
install = [f"{folder}/bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
sys.exit(subprocess.call([*install, "--requirement", requirements]))
