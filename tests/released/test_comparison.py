"""The comparison itself: additions pass, and each sort of break is named."""

import pytest

from released.comparison import breaks

SUMMARY = "SUMMARY on stdout"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"path": "a"}, {"more": 1, "path": "a"}),
        ({"bytes": 1, "notices": ["one"]}, {"bytes": 2, "notices": ["another"]}),
        ([{"id": "a"}, {"id": "b"}], [{"id": "c"}, {"id": "b"}, {"id": "a"}]),
        ({SUMMARY: {"safe": 1, "ask": 2}}, {SUMMARY: {"safe": 1, "ask": 2, "more": 3}}),
    ],
)
def test_an_addition_is_no_break(old, new):
    assert breaks(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ([{"files": [{"title": ""}]}], [{"files": [{}]}], "title is gone"),
        ([{"id": "a"}], [{"id": "b"}], "[a] is gone"),
        ([{"code": "a"}, {"code": "a"}], [{"code": "a"}], "[1] is gone"),
        ({"path": "a"}, {"path": "b"}, "was 'a'"),
        ({"pids": [1, 2]}, {"pids": [2, 1]}, "was [1, 2]"),
        ({"branch": ""}, {"branch": None}, "type null"),
        ({"count": 1}, {"count": True}, "type boolean"),
        ({"bytes": 1}, {"bytes": 1.0}, "type number"),
        ({"notices": ["one"]}, {"notices": [{"text": "one"}]}, "type object"),
        ({SUMMARY: {"safe": 1, "ask": 2}}, {SUMMARY: {"safe": 1, "more": 3, "ask": 2}}, "began with the keys"),
    ],
)
def test_a_break_is_named(old, new, words):
    (found,) = breaks(old, new)
    assert words in found
