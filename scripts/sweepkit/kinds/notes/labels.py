"""A row's name for people."""

from __future__ import annotations

import os

from sweepkit.core.item import Item
from sweepkit.errors import SweepkitError
from sweepkit.text import some_of


def name_of(item: Item) -> str:
    paths, folder = item.fields.texts("paths"), item.fields.text("folder")
    if not paths:
        raise SweepkitError(f"the plan is damaged: note {item.id} has no paths; scan again")
    return f"{folder}/" if folder else some_of(paths)


def place_of(item: Item) -> str:
    """Empty for the checkout that was scanned."""
    checkout = item.fields.text("checkout")
    if not checkout:
        return f"on {some_of(item.fields.texts('branches'), 1)}"
    return "" if checkout == item.fields.path("scanned_from") else f"in worktree {os.path.basename(checkout)}"


def label_of(item: Item) -> str:
    asides = [item.fields.text("contents") if item.fields.text("folder") else "", place_of(item)]
    return name_of(item) + "".join(f" ({aside})" for aside in asides if aside)
