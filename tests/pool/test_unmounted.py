"""An output base whose workspace cannot be found: deleted, or on a disk that is away?"""

import os

import pytest

from support.project import write
from sweepkit.host import mounts
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.pool.bases import observe_base
from sweepkit.kinds.pool.judge import judge_base
from sweepkit.pool.registry import Registries

ASK = ("ask", "workspace-missing")


@pytest.mark.parametrize(
    ("workspace", "expected"),
    [
        ("code/deleted", ("safe", "workspace-gone")),
        ("code/kept", ("safe", "idle")),
        ("empty/app", ASK),
        ("empty/code/app", ASK),
        ("empty", ASK),
        ("no-such-disk/app", ASK),
        ("dangling/app", ASK),
        ("declared disk/app", ASK),
        ("/Volumes/No Such Disk", ASK),
        ("/media/dev/no-such-disk", ASK),
        ("loop/app", ("blocked", "unreadable")),
    ],
)
def test_a_base_is_safe_only_if_its_workspace_was_plainly_deleted(home, monkeypatch, workspace, expected):
    fstab = f"# a comment\nUUID=1 {home}/declared\\040disk ext4 noauto 0 0\n"
    write(home, {"code/kept/BUILD": "", "declared disk/written-while-away": "", "fstab": fstab})
    write(home, {"base/DO_NOT_BUILD_HERE": os.path.join(home, workspace)})
    (home / "empty").mkdir()
    (home / "dangling").symlink_to("no-such-disk")
    (home / "loop").symlink_to("loop")
    monkeypatch.setattr(mounts, "FSTAB", str(home / "fstab"))
    item = judge_base(observe_base(str(home / "base"), read_table(), Registries(), [], max_idle_days=0))
    assert (item.verdict, item.reasons[0].code) == expected
