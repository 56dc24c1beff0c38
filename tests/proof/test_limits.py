"""Past a limit the refusal is quick and clear, even with little memory. No parser crashes."""

import random
import sys

import pytest

from support.commands import sweepkit
from support.faults import SOAK
from support.parsers import PARSERS

CAPPED = ["sh", "-c", 'ulimit -d 150000 && exec "$@"', "sh"] if sys.platform == "linux" else []


def sparse(path, size):
    with open(path, "wb") as file:
        file.truncate(size)
    return path


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", PARSERS)
def test_no_input_crashes_a_parser(name):
    parse, scraps = PARSERS[name]
    for seed in range(SOAK * 10 or 300):
        rng = random.Random(seed)
        text = "".join(rng.choices(scraps, k=rng.randrange(40)))
        try:
            parse(text)
        except Exception as error:
            pytest.fail(f"{text!r} gives {error!r}")


def test_a_huge_plan_is_refused_without_being_read(home):
    plan = sparse(home / "plan.json", 5 * 10**9)
    for command in (["apply", "--plan", plan], ["build_page", "--in", plan, "--out", home / "page"]):
        assert sweepkit(*command, prefix=CAPPED, expect=1).refused("over the limit of 200,000,000 bytes")


@pytest.mark.parametrize("depth", [40, 10**6])
def test_a_deeply_nested_plan_is_refused(home, depth):
    (home / "plan.json").write_text(
        f'{{"schema_version": 1, "tool": "x", "items": [], "x": {"[" * depth}{"]" * depth}}}'
    )
    assert sweepkit("apply", "--plan", home / "plan.json", prefix=CAPPED, expect=1).refused("nested over 32 deep")


def test_a_huge_note_or_ledger_is_reported_without_being_read(project):
    sparse(project.root / "plan.md", 5 * 10**9)
    (project.root / ".loose-ends").mkdir()
    sparse(project.root / ".loose-ends/ledger.json", 5 * 10**9)
    said = sweepkit("scan", "--repo", project.root, prefix=CAPPED).out
    assert "limit of 1,000,000 bytes" in said
    assert "limit of 50,000,000 bytes" in said
