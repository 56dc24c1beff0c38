import dataclasses
from typing import Optional, Sequence

import pytest

from sweepkit.core import codec


@dataclasses.dataclass(frozen=True)
class Part:
    name: str
    count: int = 0


@dataclasses.dataclass(frozen=True)
class Thing:
    path: str = codec.absolute_path()
    count: int = 0
    share: float = 0.0
    is_old: bool = False
    names: Sequence[str] = ()
    parts: Sequence[Part] = ()
    main: Optional[Part] = None
    remark: Optional[str] = None
    age: int = codec.volatile(0)


@pytest.mark.parametrize(
    ("values", "fields"),
    [
        ({}, {}),
        ({"count": 3, "share": 0.5, "is_old": True}, {"count": 3, "share": 0.5, "is_old": True}),
        ({"names": ("a", "b")}, {"names": ["a", "b"]}),
        ({"parts": (Part("a"), Part("b", 2))}, {"parts": [{"name": "a"}, {"name": "b", "count": 2}]}),
        ({"main": Part("a")}, {"main": {"name": "a"}}),
        ({"remark": ""}, {"remark": ""}),
        ({"remark": "not UTF-8: \udcff"}, {"remark": "not UTF-8: \udcff"}),
        ({"age": 7}, {"age": 7}),
    ],
)
def test_a_value_and_its_json(values, fields):
    thing, document = Thing("/a", **values), {"path": "/a", **fields}
    assert codec.encode(thing, omit_defaults=True) == document
    assert codec.decode(Thing, document) == thing
    assert codec.decode(Thing, codec.encode(thing)) == thing


def test_defaults_are_written_in_order_and_none_is_left_out():
    assert list(codec.encode(Thing("/a"))) == ["path", "count", "share", "is_old", "names", "parts", "age"]


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ({"from_a_later_release": 1}, {}),
        ({"count": None, "main": None}, {}),
        ({"share": 2}, {"share": 2.0}),
    ],
)
def test_what_decoding_lets_pass(fields, values):
    assert codec.decode(Thing, {"path": "/a", **fields}) == Thing("/a", **values)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"path": None}, '"path" should be a string'),
        ({"path": "a"}, '"path" should be an absolute path'),
        ({"path": "/a\0"}, '"path" should be a string'),
        ({"path": "/\ud800"}, '"path" should be a string'),
        ({"count": "1"}, '"count" should be a whole number'),
        ({"count": 1.0}, '"count" should be a whole number'),
        ({"count": True}, '"count" should be a whole number'),
        ({"share": True}, '"share" should be a number'),
        ({"is_old": 1}, '"is_old" should be true or false'),
        ({"names": "ab"}, '"names" should be a list'),
        ({"names": ["a", None]}, '"names" should be a string'),
        ({"parts": [["a"]]}, '"parts" should be an object'),
        ({"parts": [{}]}, '"name" should be a string'),
        ({"main": "a"}, '"main" should be an object'),
        ({"remark": 1}, '"remark" should be a string'),
    ],
)
def test_what_decoding_refuses(fields, message):
    with pytest.raises(codec.WrongField) as raised:
        codec.decode(Thing, {"path": "/a", **fields})
    assert str(raised.value) == message


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({}, None),
        ({"age": 9}, None),
        ({"names": ["a"]}, None),
        ({"names": ()}, "names"),
        ({"remark": ""}, "remark"),
        ({"parts": (Part("a", 1),)}, "parts"),
        ({"is_old": True, "count": 1}, "count"),
    ],
)
def test_the_first_change_that_matters(change, field):
    before = Thing("/a", names=("a",), parts=(Part("a"),))
    assert codec.changed_field(before, dataclasses.replace(before, **change)) == field
