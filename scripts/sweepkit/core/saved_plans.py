"""The plans that `--save` writes: where they go, and when they are cleared."""

from __future__ import annotations

import hashlib
import os
import re
import stat
import time
from collections import defaultdict
from contextlib import suppress
from typing import Sequence

from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import to_json, without_a_file
from sweepkit.core.state import state_dir
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk, environment, folders, fs, writing
from sweepkit.host.environment import random_hex
from sweepkit.host.paths import short_path

PLAN_DAYS = 7
_PRIVATE = 0o700
# A plan is STEM.json. What a review leaves beside it has the same stem, or one with no time in it.
_STEM = r"(?P<tool>[a-z-]+)-\d{8}-\d{6}-[0-9a-f]{8}|review-[0-9a-f]{8}"
_NAME = re.compile(rf"(?P<stem>{_STEM})(?P<endings>([.-](json|verdicts|drafts?|page|html|earlier(-\d+)?))+)")


def save_plan(plan: Plan) -> str:
    """Returns the path of a new private file. `notice_on` says whether that is in the usual folder."""
    clear_old()
    name = f"{plan.tool}-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{random_hex(4)}.json"
    content = to_json(plan).encode()
    problems = []
    for folder in _folders():
        path = os.path.join(folder, name)
        try:
            _make_private(folder)
            writing.write_atomically(path, content)
            return path
        except OSError as error:
            problems.append(f"{short_path(folder)} ({error.strerror})")
        except SweepkitError as error:
            problems.append(f"{short_path(folder)} ({explain(error)})")
    raise SweepkitError(
        f"cannot save the plan in {' or in '.join(problems)}; set TMPDIR to another folder. {without_a_file()}"
    )


def notice_on(path: str) -> str | None:
    """What to tell the user if the plan had to go to the temporary folder."""
    usual, _ = _folders()
    if os.path.dirname(path) == usual:
        return None
    why = "lies in a git repository" if _is_in_a_repository(usual) else "cannot be used"
    return f"{short_path(usual)} {why}, so the plan is in a private temporary folder"


def review_beside(plan_path: str, topic: Sequence[str]) -> str:
    """A verdicts file that is the same for each plan on that topic, so that a review can go on after a new scan."""
    digest = hashlib.sha256(os.fsencode("\0".join(topic))).hexdigest()[:8]
    return os.path.join(os.path.dirname(plan_path), f"review-{digest}.verdicts")


def reviews() -> list[str]:
    """The paths of the verdicts and drafts of every `review_beside`, oldest first."""
    found = []
    for name, path, changed_at in _own_files():
        if not name["tool"] and name["endings"] in (".verdicts", ".verdicts.drafts"):
            found.append((changed_at, path))
    return [path for _, path in sorted(found)]


def saved_by(tool: str) -> list[str]:
    """The paths of that command's saved plans, newest first."""
    found = []
    for name, path, changed_at in _own_files():
        if name["tool"] == tool and name["endings"] == ".json":
            found.append((changed_at, path))
    return [path for _, path in sorted(found, reverse=True)]


def clear_old(sparing: str = "") -> None:
    """A plan and the files beside it go together, once all are old, so a review that is under way loses nothing."""
    groups = defaultdict(list)
    for name, path, changed_at in _own_files():
        groups[name["stem"]].append((changed_at, path))
    spared = _NAME.fullmatch(os.path.basename(sparing))
    if spared:
        groups.pop(spared["stem"], None)
    for files in groups.values():
        newest, _ = max(files)
        if newest < time.time() - PLAN_DAYS * 86400:
            for _, path in files:
                with suppress(OSError):
                    fs.unlink(path)


def check_not_cleared(path: str) -> None:
    """Raises if the path is that of a saved plan, or of its verdicts, and the plan is gone."""
    folder, file_name = os.path.split(path)
    name = _NAME.fullmatch(file_name)
    if name and not fs.is_present(path) and not fs.is_present(os.path.join(folder, f"{name['stem']}.json")):
        raise SweepkitError(f"{path} is gone: saved plans are cleared after {PLAN_DAYS} days; scan again with --save")


def _folders() -> tuple[str, str]:
    """The usual folder, and the one for a sandbox or a full disk."""
    temporary = os.path.join(folders.temporary(), f"sweepkit-plans-{environment.user_id()}")
    return os.path.join(state_dir(), "plans"), temporary


def _make_private(folder: str) -> None:
    if _is_in_a_repository(folder):  # a plan holds the text of notes, and could be committed
        raise SweepkitError("it lies in a git repository")
    fs.make_folders(os.path.dirname(folder), _PRIVATE)
    with suppress(FileExistsError):
        fs.make_folder(folder, _PRIVATE)
    if not _is_own_folder(folder):
        raise SweepkitError("it is not a folder of your own")
    if stat.S_IMODE(fs.status(folder).st_mode) & ~_PRIVATE:
        fs.set_mode(folder, _PRIVATE)


def _is_own_folder(folder: str) -> bool:
    status = fs.status(folder)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == environment.user_id()


def _is_in_a_repository(folder: str) -> bool:
    while not fs.is_present(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return False
        folder = parent
    return True


def _own_files() -> list[tuple[re.Match[str], str, float]]:
    """The name, path and time of each regular file that is named as ours. No symlink is followed."""
    files = []
    for folder in _folders():
        with suppress(*EXPECTED):
            for file_name in disk.names_in(folder) if _is_own_folder(folder) else ():
                name = _NAME.fullmatch(file_name)
                path = os.path.join(folder, file_name)
                if name and fs.is_file(path) and not fs.is_link(path):
                    files.append((name, path, fs.status(path).st_mtime))
    return files
