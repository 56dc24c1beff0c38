"""The one interface of a kind of item. Sweep, apply, undo, the reports and the reviewers know nothing else of any."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Generic, Iterable, Mapping, Sequence, TypeVar

from sweepkit.core import codec
from sweepkit.core.item import APPROVE, AnyItem, Item, item_id
from sweepkit.core.verdicts import Data, Judged

if TYPE_CHECKING:  # a scan starts much faster without git, the journal and the trash
    from sweepkit.core.cleaner import Cleaner
    from sweepkit.core.footprint import Checkout, Footprint, Hold
    from sweepkit.core.obstacles import Obstacle
    from sweepkit.core.plan import Plan
    from sweepkit.core.reverser import Reversers
    from sweepkit.core.scans import Found, Scan, Scope
    from sweepkit.core.setting import Setting
    from sweepkit.core.steps import Step
    from sweepkit.core.view import View

Facts = TypeVar("Facts")


class Kind(ABC, Generic[Facts, Data]):
    """A kind keeps no state. Of its methods, only `scans`, `cleaner`, the stamps and `holds_now` reach the system."""

    name: str  # as plans and journals store it
    noun: str
    plural: str
    data_type: type[Data]  # a dataclass, which the codec stores as the item's own fields

    tool = ""  # the `tool` of the plans that its own command writes
    report_rank = 100  # a sweep's report lists the kinds by this, and then in the registry's order
    decisions: Sequence[str] = (APPROVE, "delete")
    removing_decisions: Sequence[str] = (APPROVE, "delete")  # after any other, the thing is still there
    destination_decisions: Sequence[str] = ()  # in `ID=DECISION:TEXT`, the text is a destination, not a reason
    needs_scans_of: Sequence[str] = ()  # other kinds, whose scans find its items or what holds them back
    needs_naming = False  # a broad selector never approves it: only one that names it, or its kind
    remark_if_alone = ""  # closes an apply in which every item that went has this remark
    obstacles: Sequence[Obstacle] = ()  # a sweep groups an item that stays under the first of these that applies

    # What every kind provides.

    @abstractmethod
    def scans(self, scope: Scope) -> list[Scan]:
        """Its part of a sweep. One scan may find items of several related kinds."""

    @abstractmethod
    def judge(self, facts: Facts) -> Judged[Data]:
        """A pure function. The scan calls it, and apply calls it again just before acting."""

    @abstractmethod
    def label(self, data: Data) -> str:
        """The item's name in the journal and in the reports of apply and undo. A folder's is its full path."""

    @abstractmethod
    def footprint(self, data: Data) -> Footprint: ...

    @abstractmethod
    def steps(self, item: Item[Data]) -> list[Step]:
        """What acting on the item does, given its decision."""

    @abstractmethod
    def view(self, item: Item[Data], plan: Plan) -> View: ...

    @abstractmethod
    def cleaner(self, setting: Setting) -> Cleaner[Facts, Data]: ...

    # What some kinds provide.

    def names(self, data: Data) -> Sequence[str]:
        """What else the user may call it, besides its label and that label's last part: its branch, for one."""
        return ()

    def idle_days(self, data: Data) -> int | None:
        """For how many whole days it had not been used when it was scanned. None if that is not known."""
        return None

    def stamp(self, data: Data) -> str | None:
        """A text that changes when the thing does, which ends a keep. None if the thing is gone.

        If undo can restore the thing, this must need none of the volatile fields.
        """
        return json.dumps(codec.stable_fields(data))

    def stamps(self, things: Sequence[Data]) -> list[str | None] | None:
        """The `stamp` of each, from a kind that can read many faster than one by one."""
        return None

    def reversers(self) -> Reversers:
        """How undo reverses each type of journal record that this kind's own steps write."""
        return {}

    def sweep_options(self, scope: Scope) -> object | None:
        """A dataclass for a sweep's plan to record, if this kind's judge needs to know how it was asked."""
        return None

    def for_review(self, data: Data) -> Data:
        """The data as a file of decisions stores it, without the bulk that only a reader needs."""
        return data

    def requested(self, flags: Mapping[str, Any], selected: Sequence[AnyItem]) -> list[Item[Data]]:
        """Items that are in no plan, and that one of apply's flags asks for."""
        return []

    def holds(self, checkouts: Sequence[Checkout], found: Sequence[Found]) -> dict[str, Hold]:
        """In a sweep: the checkouts, by path, that must wait for items of this kind inside them."""
        return {}

    def holds_now(self, checkouts: Sequence[Checkout], plan: Plan) -> dict[str, Hold]:
        """The same, worked out again at apply."""
        return {}

    def around(self, data: Data, files: Sequence[str]) -> Data:
        """The data of a checkout in which other items will have changed these files before its turn comes."""
        return data

    # What follows from the above.

    def item(self, facts: Facts) -> Item[Data]:
        result = self.judge(facts)
        identifier = item_id(self.name, result.key)
        return Item(self, identifier, result.verdict, result.reasons, result.doubts, result.data, offers=result.offers)

    def among(self, items: Iterable[AnyItem]) -> list[Item[Data]]:
        """The items of this kind, with their type."""
        return [item for item in items if item.kind.name == self.name]


AnyKind = Kind[Any, Any]
