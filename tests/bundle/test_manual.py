"""The manual's links lead somewhere, and the flags that it gives exist."""

import functools
import re
import sys

import pytest

from support.bundle import run
from support.tools import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = sorted(path.stem for path in (ROOT / "scripts").glob("*.py"))

FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.M | re.S)
INDENTED = re.compile(r"\n\n((?: {4}.*\n)+)")
CODE_SPAN = re.compile(r"`([^`]+)`")
# A script of the same name in another folder, such as benchmarks/sweep.py, is not the command.
COMMAND = re.compile(r"(?<![\w/-])(?:sweepkit ({0})\b|(?:\S*scripts/)?({0})\.py)".format("|".join(COMMANDS)))
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link."""
    links = []
    for address in re.findall(r"\]\(([^)]+)\)", CODE_SPAN.sub("", prose_of(page))):
        if not address.startswith(("https://", "http://")):
            name, _, anchor = address.partition("#")
            links.append(((page.parent / name).resolve() if name else page, anchor))
    return links


def flags_given_in(text):
    """Each flag in a piece of code, with the command that it follows and that command's next word."""
    prose = FENCED.sub("", text)
    pieces = [span.replace("\n", " ") for span in CODE_SPAN.findall(prose)]
    for block in FENCED.findall(text) + INDENTED.findall(prose):
        joined = re.sub(r"\\\n|\n +(?=\[)", " ", block)  # a command or a synopsis may go on in the next line
        pieces += [line.partition(" # ")[0] for line in joined.splitlines()]

    given = set()
    for piece in pieces:
        found = list(COMMAND.finditer(piece))
        ends = [match.start() for match in found[1:]] + [len(piece)]
        for match, end in zip(found, ends):
            arguments = piece[match.end() : end]
            next_word = arguments.strip().partition(" ")[0]
            given.update((match[1] or match[2], next_word, flag) for flag in FLAG.findall(arguments))
    return given


@functools.lru_cache(maxsize=None)
def help_of(command, *verb):
    return run(sys.executable, ROOT / f"scripts/{command}.py", *verb, "--help")


def flags_of(command, next_word):
    """The pool's verbs each have their own help. Where a synopsis names no one verb, any will do."""
    said = help_of(command)
    if command == "pool":
        verbs = re.findall(r"^ {4}([a-z-]+)\b", said, re.M)
        for verb in [next_word] if next_word in verbs else verbs:
            said += help_of(command, verb)
    return set(FLAG.findall(said))


def test_every_link_and_anchor_resolves():
    broken = []
    for page in PAGES:
        for target, anchor in links_of(page):
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(ROOT)}: {target.name}#{anchor}")
    assert not broken, "\n".join(broken)


def test_every_page_is_reached_from_the_readme():
    reached, pending = set(), [README]
    while pending:
        page = pending.pop()
        if page in PAGES and page not in reached:
            reached.add(page)
            pending += [target for target, _ in links_of(page)]
    assert reached == set(PAGES)


def test_every_flag_that_the_manual_gives_a_command_is_in_its_help():
    unknown = []
    for page in PAGES:
        for command, next_word, flag in sorted(flags_given_in(page.read_text())):
            if flag not in flags_of(command, next_word):
                unknown.append(f"{page.relative_to(ROOT)}: {command} {flag}")
    assert not unknown, "\n".join(unknown)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("Run `undo.py\nRUN --purge`, or `git gc --prune`.", {("undo", "RUN", "--purge")}),
        ("Flags\n\n    tui.py --in X\n        [--out Y]\n", {("tui", "--in", "--in"), ("tui", "--in", "--out")}),
        ("```sh\nsweepkit pool gc --save   # not --apply\n```", {("pool", "gc", "--save")}),
        ("`scripts/reap.py --a | scripts/apply.py --b`", {("reap", "--a", "--a"), ("apply", "--b", "--b")}),
        ("`benchmarks/sweep.py --runs 3`", set()),
    ],
)
def test_flags_are_found_wherever_a_page_writes_commands(text, given):
    assert flags_given_in(text) == given
