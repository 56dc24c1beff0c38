"""The command that makes a virtual environment again, and installs the project's packages in it.

Each command names the environment, so that one which is active in the shell is not filled instead.
"""

from __future__ import annotations

import fnmatch
import glob
import json
import os
import re
import shlex

from sweepkit.host import disk
from sweepkit.host.build_output.model import Recipe, as_argument, content_of, run_in
from sweepkit.host.paths import is_within

# The tool and its command, by lockfile. These install into the active environment.
_MANAGERS = {
    "poetry.lock": ("Poetry", "poetry install"),
    "Pipfile.lock": ("Pipenv", "pipenv sync --dev"),
    "pdm.lock": ("PDM", "pdm sync"),
}
_REQUIREMENTS = ("requirements.txt", "requirements[-_]dev.txt", "dev[-_]requirements.txt")
_THE_PROJECT = ["-e", "."]
_SETTING = re.compile(r"^([\w-]+) *= *(.*?)\s*$", re.MULTILINE)


def recipe_for(folder: str, root: str) -> Recipe:
    project, name = os.path.split(folder)
    environment = as_argument(name)
    python = as_argument(f"{name}/bin/python")
    settings = dict(_SETTING.findall(os.fsdecode(content_of(f"{folder}/pyvenv.cfg"))))
    base = shlex.quote(_base_python(folder, settings))
    beside = disk.names_in(project)
    lockfiles = [lockfile for lockfile in _MANAGERS if lockfile in beside]

    if "uv" in settings:
        tool, pip = "uv", f"uv pip install --python {python}"
        steps = [f"uv venv --allow-existing --python {base} {environment}"]
    else:
        tool, pip = "pip", f"{python} -m pip install"
        steps = [f"{base} -m venv {environment}"]

    if "uv.lock" in beside and ("uv" in settings or not lockfiles):
        tool = "uv"
        steps.append(f"UV_PROJECT_ENVIRONMENT={environment} uv sync --frozen --python {python}")
    elif lockfiles:
        tool, install = _MANAGERS[lockfiles[0]]
        steps.append(f'VIRTUAL_ENV="$PWD"/{environment} {install}')
    else:
        wanted = _wanted(folder, beside)
        if wanted:
            steps.append(f"{pip} {shlex.join(wanted)}")
    command = run_in(project, root, " && ".join(steps))
    return Recipe(tool, command, leftovers_break_install=True)


def _base_python(folder: str, settings: dict[str, str]) -> str:
    """The Python that the environment was made from, or else one of that version on the PATH."""
    version = re.match(r"\d+\.\d+", settings.get("version_info") or settings.get("version", ""))
    name = f"python{version[0]}" if version else "python3"
    original = os.path.join(settings.get("home", ""), name)
    if os.path.isabs(original) and os.path.isfile(original):
        return original
    linked = os.path.realpath(f"{folder}/bin/python")  # `home` may be another environment, which lacks that name
    if os.path.isfile(linked) and not is_within(linked, os.path.realpath(folder)):
        return linked
    return name


def _wanted(folder: str, beside: list[str]) -> list[str]:
    """pip's arguments for what the project says that it needs, or else for what is installed."""
    installed = _installed(folder)
    arguments = []
    for pattern in _REQUIREMENTS:
        for name in fnmatch.filter(beside, pattern):
            arguments += ["-r", name]
    if _THE_PROJECT in installed:
        arguments += _THE_PROJECT
    if not arguments:
        for package in installed:
            arguments += package
    return arguments


def _installed(folder: str) -> list[list[str]]:
    """pip's arguments for each package."""
    packages = []
    for info in sorted(glob.glob(f"{glob.escape(folder)}/lib/*/site-packages/*-*.dist-info")):
        origin = content_of(f"{info}/direct_url.json")
        if origin:
            # By its name, an installer would fetch someone else's package from the index.
            packages.append(_from_origin(origin, os.path.dirname(folder)))
            continue
        name, _, version = os.path.basename(info)[: -len(".dist-info")].rpartition("-")
        packages.append([f"{name}=={version}"])
    return packages


def _from_origin(direct_url: bytes, project: str) -> list[str]:
    """For a package that came from a folder, a file or a repository. Nothing if it is damaged."""
    from urllib.parse import unquote  # it is slow to load, and seldom needed

    try:
        origin = json.loads(direct_url)
        url = str(origin["url"])
        if "vcs_info" in origin:
            return [f"{origin['vcs_info']['vcs']}+{url}@{origin['vcs_info']['commit_id']}"]
        if unquote(url).rstrip("/") == f"file://{project}":
            return _THE_PROJECT
        is_editable = origin.get("dir_info", {}).get("editable")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []
    return ["-e", url] if is_editable else [url]
