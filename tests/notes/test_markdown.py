"""Reading, folding and parking, on examples and on seeded random notes."""

import random

import pytest

from support.random_notes import random_note, soup
from sweepkit.kinds.notes import fold, park, reader


def folded(text):
    return fold.block("n.md", fold.extract(reader.read(text)).items, "DATE")


def test_which_lines_are_boxes():
    document = reader.read("- [ ] a\n* [x] b\n+ [X] c\n1. [~] d\n- [P] e\n-[ ] f\n- [x](link)\n[ ] g\n")
    assert [box.is_open for box in document.boxes] == [True, False, False, True]


def test_a_fold_carries_nested_lines_and_headings():
    text = "# T\n## Done\n- [x] a\n## Open\n- [x] b\n  - [ ] c\n    more\n\n    ```\ncode\n    ```\n- [x] d\n"
    assert (
        folded(text)
        == "## Folded in from n.md (DATE)\n\n### T\n\n#### Open\n\n##### b\n\n- [ ] c\n  more\n\n  ```\ncode\n  ```\n"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# T\nbody\n", "# T\n\nBANNER\n\nbody\n"),
        ("---\na: b\n---\n# T\n\nbody", "---\na: b\n---\n# T\n\nBANNER\n\nbody"),
        ("---\na: b\n---\nbody\n", "---\na: b\n---\n\nBANNER\n\nbody\n"),
        ("body\n\n# Late\n", "BANNER\n\nbody\n\n# Late\n"),
        ("T\n===", "T\n===\n\nBANNER\n"),
        ("```\n# code\n```\n", "BANNER\n\n```\n# code\n```\n"),
    ],
)
def test_where_the_banner_goes(text, expected):
    assert park.parked(text.encode(), "DATE", "why").decode() == expected.replace("BANNER", "> Parked DATE — why")


def test_the_reader_sees_what_was_written_as_prose_and_nothing_else():
    for seed in range(300):
        text, headings, boxes = random_note(random.Random(seed))
        document = reader.read(text)
        assert [heading.text for heading in document.headings] == headings, seed
        assert [box.is_open for box in document.boxes] == [is_open for _, is_open in boxes], seed


def test_a_fold_keeps_every_open_item_once_whatever_the_destination_ends_in():
    for seed in range(300):
        text, _, boxes = random_note(rng := random.Random(seed))
        destination = soup(rng)
        result = reader.read(destination + fold.addition(destination, folded(text)))
        found = [result.lines[box.line].split()[-1] for box in result.boxes if box.is_open]
        assert [word for word in found if word.startswith("word")] == [word for word, is_open in boxes if is_open], seed


def test_parking_adds_one_banner_and_changes_nothing_else():
    for seed in range(600):
        rng = random.Random(seed)
        text = soup(rng) if seed % 2 else random_note(rng)[0]
        encoding, end = rng.choice(["utf-8", "utf-8-sig", "utf-16"]), rng.choice(["\n", "\r\n"])
        once = park.parked(text.replace("\n", end).encode(encoding), "2026-01-01", "why")
        before, after = reader.read(text), reader.read(once.decode(encoding).replace(end, "\n"))
        assert after.banner is not None, seed
        assert park.parked(once, "2027-01-01", "") == once, seed
        del after.lines[after.banner]
        assert list(filter(None, after.lines)) == list(filter(None, before.lines)), seed
        assert (after.fields, len(after.boxes)) == (before.fields, len(before.boxes)), seed
