"""How pool.json is read and written."""

import json

import pytest

from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import Slot, slot_from, to_json

RECORD = {"id": "0123456789ab", "owner": "/code/app/.git"}


def test_a_record_is_stored_without_its_defaults():
    record = {**RECORD, "claimer": {"pid": 7}, "caches": ["target"], "history": [{"agent": {"kind": "codex"}}]}
    assert to_json(slot_from({**record, "base": "", "from_a_later_release": None})) == record


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"id": 5}, "id has the wrong type"),
        ({"lease_count": True}, "lease_count has the wrong type"),
        ({"name": "a\0b"}, "name has the wrong type"),
        ({"caches": "target"}, "caches has the wrong type"),
        ({"state": None}, "state has the wrong type"),
        ({"agent": {"kind": None}}, "kind has the wrong type"),
        ({"history": [{"agent": None}]}, "agent has the wrong type"),
        ({"id": "../../../etc"}, "are wrong"),
        ({"owner": "app/.git"}, "are wrong"),
        ({"state": "lent"}, "are wrong"),
        ({"caches": ["a/../../b"]}, "are wrong"),
        ({"caches": ["/a"]}, "are wrong"),
        ({"caches": [""]}, "are wrong"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_refused(changes, complaint):
    with pytest.raises(ValueError, match=complaint):
        slot_from({**RECORD, **changes})


def test_a_registry_sees_and_keeps_what_another_command_wrote(home):
    ours, theirs = Registry(str(home)), Registry(str(home))
    first, second = Slot.new("/a/.git"), Slot.new("/b/.git")
    ours.save(first)
    assert ours.find(second.id) is None
    theirs.read().save(second)
    assert ours.find(second.id) == second
    ours.forget(first.id)
    expected = {"version": 1, "remote": "", "slots": [to_json(second)]}
    assert (home / "pool.json").read_text() == json.dumps(expected) + "\n"
