"""Selectors in apply, on plans that are made up, and then on real ones."""

from dataclasses import replace

import pytest

from support.commands import sweepkit
from support.notes import OPEN
from support.project import write
from support.toy_kind import ToyData, ToyKind
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Decision, Item, Links
from sweepkit.core.plan import Plan
from sweepkit.core.selection import Choices, select
from sweepkit.core.verdicts import Reason
from sweepkit.errors import SweepkitError
from sweepkit.kinds import all_kinds
from sweepkit.kinds.notes.data import NoteData
from sweepkit.kinds.notes.kinds import NOTE_KIND
from sweepkit.kinds.worktrees.data import BranchData, RemoteBranchData, WorktreeData
from sweepkit.kinds.worktrees.kinds import BRANCH, REMOTE_BRANCH, WORKTREE


class Crumbs(ToyKind):
    """It lies in a checkout, and goes by that checkout's path."""

    name = noun = "crumbs"

    def footprint(self, data):
        return Footprint("/code/web", folders=[f"{data.path}/crumbs"], goes_with_safe=data.path)

    def idle_days(self, data):
        return 14


def item(name, kind, verdict, data, **more):
    return Item(kind, name, verdict, [Reason(f"{verdict}-code", "because")], (), data, **more)


def branch(name, verdict, called, repo="/code/web", **more):
    return item(name, BRANCH, verdict, BranchData(called, repo), **more)


ITEMS = [
    item("W", WORKTREE, "blocked", WorktreeData("/code/web", "/trees/login", "feat/login"), offers=["shelve"]),
    item("C", Crumbs(), "safe", ToyData("/trees/login")),
    item("H", WORKTREE, "safe", WorktreeData("/code/web", "/trees/held", "held"), links=Links(needs_approval=True)),
    branch("S", "safe", "fix"),
    branch("A", "ask", "fix", "/code/api"),
    branch("O", "ask", "a,b=later"),
    branch("B", "blocked", "busy"),
    item("R", REMOTE_BRANCH, "ask", RemoteBranchData("origin", "fix", "/code/web")),
    item("Q", REMOTE_BRANCH, "ask", RemoteBranchData("origin", "far", "/code/web")),
    item("N", NOTE_KIND, "ask", NoteData(["docs/PLAN.md"], "", "/code/web", "/code/web", repo="/code/web")),
]


def selection(flags, items=ITEMS, is_reviewed=False):
    words = flags.split()
    given = {"--only": [], "--also": [], "--decide": []}
    for flag, value in zip(words[::2], words[1::2]):
        given[flag].append(value)
    return select(Plan("sweep", items), Choices(*given.values(), is_reviewed), [*all_kinds(), Crumbs()])


def chosen(flags, **options):
    return "".join(item.id for item in selection(flags, **options).items)


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("", "CHS"),
        ("--only S", "S"),
        ("--only fix,repo:web", "S"),
        ("--only repo:/code/web/,fix", "S"),
        ("--only kind:branch", "S"),
        ("--only verdict:safe", "CS"),
        ("--only reason:safe-code", "CHS"),
        ("--only idle:14", "C"),
        ("--only login,kind:crumbs", "C"),
        ("--only held/", "H"),
        ("--only S --also fix,repo:api", "SA"),
        ("--also verdict:ask", "CHSAO"),
        ("--also repo:web", "CHSO"),
        ("--also origin/fix", "CHSR"),
        ("--also kind:remote-branch", "CHSRQ"),
        ("--also far,kind:remote-branch", "CHSQ"),
        ("--also a,b=later,repo:web", "CHSO"),
        ("--decide a,b=later=approve", "CHSO"),
        ("--decide verdict:ask=approve", "CHSAO"),
        ("--decide login=shelve", "WCHS"),
        ("--decide feat/login=shelve --only /trees/login/", "W"),
        ("--decide repo:web=shelve", "WCHS"),
        ("--only S --decide offers:shelve=shelve", "S"),
        ("--decide login=later --decide offers:shelve=shelve", "HS"),
        ("--decide login=shelve --decide repo:web=later", "W"),
        ("--decide repo:web=later --decide offers:shelve=shelve", ""),
        ("--decide repo:web=later --also S", "S"),
        ("--decide docs/PLAN.md=keep", "CHSN"),
        ("--decide /code/web/docs/PLAN.md=keep --also verdict:ask", "CHSAON"),
    ],
)
def test_what_selectors_choose(flags, expected):
    assert chosen(flags) == expected


@pytest.mark.parametrize(
    "flags, code, words",
    [
        ("--only fix", 2, ["ambiguous", "fix,repo:web for", "fix,repo:api for"]),
        ("--only nope", 2, ["has no item nope"]),
        ("--only S,A", 2, ['means "and"']),
        ("--decide S=keep:demo,held=keep", 2, ["its own --decide"]),
        ("--only S,", 2, ["has no item"]),
        ("--only idle:15", 2, ["has no item"]),
        ("--only idle:nan", 2, ["number of days"]),
        ("--only colour:red", 2, ["not a key", "verdict:"]),
        ("--only kind:tree", 2, ["no kind", "worktree"]),
        ("--only verdict:fine", 2, ["no verdict", "safe"]),
        ("--only reason:odd", 2, ["ask-code"]),
        ("--only repo:api", 2, ["--also repo:api"]),
        ("--only A", 2, ["--also A"]),
        ("--also login", 1, ["--decide login=shelve", "--also C"]),
        ("--also verdict:blocked", 2, ["--decide verdict:blocked=shelve"]),
        ("--also kind:note", 2, ["decision of its own"]),
        ("--also far", 2, ["origin/far"]),
        ("--decide far=approve", 2, ["origin/far"]),
        ("--decide busy=shelve", 1, ["cannot be shelved: because"]),
        ("--decide S=shelve", 2, ["cannot be shelved", "--also S"]),
        ("--decide kind:branch=shelve", 2, ["none can take"]),
    ],
)
def test_a_refusal_says_what_would_work(flags, code, words):
    with pytest.raises(SweepkitError) as refusal:
        selection(flags)
    assert refusal.value.exit_code == code
    assert [word for word in words if word not in str(refusal.value)] == []


def test_a_broad_approval_says_what_it_passed_over_and_names_nothing():
    result = selection("--also verdict:ask")
    assert [notice.split(":")[0] for notice in result.notices] == [
        "--also passed over 2 remote branches",
        "--also passed over 1 note",
    ]
    assert result.named == set()
    assert selection("--also held").named == {"H"}
    assert selection("--decide verdict:ask=approve --decide A=approve").decided_in_bulk == {"H", "O"}


def test_a_detail_may_hold_anything():
    (note,) = selection("--only N --decide N=park:a=keep:b,c").items
    assert note.decision == Decision("park", reason="a=keep:b,c")


def test_a_broad_selector_does_not_overrule_a_review():
    items = [replace(branch("L", "ask", "left"), decision=Decision("later")), *ITEMS]
    assert chosen("--decide kind:branch=approve", items=items, is_reviewed=True) == "SAO"
    assert chosen("--only kind:branch --decide A=approve", items=items, is_reviewed=True) == "A"


def test_two_repositories_of_one_name_are_told_apart_by_path():
    items = [branch("X", "safe", "x", "/old/web"), *ITEMS]
    with pytest.raises(SweepkitError, match="repo:/code/web, repo:/old/web"):
        selection("--only repo:web", items)
    assert chosen("--only repo:/old/web", items=items) == "X"


def test_each_item_is_asked_for_its_names_once(monkeypatch):
    asked = []
    monkeypatch.setattr(type(BRANCH), "names", lambda self, data: asked.append(data) or ())
    items = [branch(f"id{number}", "ask", f"b{number}") for number in range(3000)]
    flags = " ".join(f"--also b{number},repo:web" for number in range(3000))
    assert len(selection(flags, items).items) == len(asked) == 3000


def test_a_worktree_goes_by_any_spelling_of_its_path(project, home):
    tree = project.landed_worktree("fix", path=home / "trees/one")
    project.landed_branch("other")
    (home / "link").symlink_to(tree.parent)
    plan = project.scan()
    for spelling in ("fix", "one", "~/trees/one", "link/one/", "./trees/../trees/one"):
        results = sweepkit("apply", "--plan", plan.path, "--only", spelling, "--json", cwd=home).json["results"]
        assert [result["label"] for result in results] == [str(tree)]


def test_a_bad_selector_stops_apply_before_any_change(project):
    write(project.landed_worktree("fix"), {".env": "x"})
    plan, before = project.scan(), project.state()
    assert plan.apply("--only", "fix", "--also", "nope", expect=2).refused("has no item nope")
    assert plan.apply("--only", "", expect=2).refused("has no item")
    assert project.state() == before


@pytest.mark.parametrize("broad", [["--also", "kind:worktree"], ["--decide", "kind:worktree=approve"]])
def test_only_its_name_takes_a_worktree_that_holds_a_kept_note(project, home, broad):
    tree = project.landed_worktree("fix")
    write(project.root, {".git/info/exclude": "plan.md\n.claude\n"})
    write(tree, {"plan.md": OPEN})
    sweepkit("sweep", "--offline", "--out", home / "plan.json", cwd=project.root)
    keeping = ["apply", "--plan", home / "plan.json", "--decide", f"{tree}/plan.md=keep"]
    ran = sweepkit(*keeping, *broad)
    assert "it may hold a note that you want" in ran.out
    assert sweepkit(*keeping, "--also", "fix").summary["would"] == ran.summary["would"] + 1
