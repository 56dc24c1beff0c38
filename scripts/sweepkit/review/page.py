"""The review page: one file, with its style, script and data inside."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from typing import Any

from sweepkit.core.plan_file import digest_of, to_document
from sweepkit.review.cards import Card, Deck
from sweepkit.review.overview import Overview
from sweepkit.review.render import render
from sweepkit.text import printable


def _asset(name: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "assets", name), encoding="utf-8") as file:
        return file.read()


def build_page(deck: Deck) -> bytes:
    style = "".join(map(_asset, ("page.css", "note.css", "overview.css")))
    script, overview = "\n".join(map(_asset, ("review.js", "view.js", "overview.js", "main.js"))), Overview(deck.plan)
    plan = to_document(deck.plan._replace(items=[card.item for card in deck.cards]))
    data: dict[str, Any] = {
        "digest": digest_of(deck.plan),
        "title": deck.title,
        "place": printable(deck.place),
        "plan": plan,
    }
    data["cards"] = [{**_card(card), "groups": overview.groups_of(card.item)} for card in deck.cards]
    data["overview"] = overview.data()
    parts = {
        # Were the renderer ever to let a tag through, this would still stop it from running or loading anything.
        "policy": f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
        "style": style,
        "script": script,
        "data": json.dumps(data, separators=(",", ":")).replace("</", "<\\/").replace("<!", "\\u003c!"),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda match: parts[match[1]], _asset("page.html")).encode()


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _card(card: Card) -> dict[str, Any]:
    return {
        "id": card.item.id,
        "title": printable(card.title),
        "aside": printable(card.aside),
        "badge": card.badge,
        "warning": printable(card.warning),
        "reasons": [printable(reason) for reason in card.reasons],
        "suggestion": card.suggestion,
        "why": printable(card.why),
        "choices": [choice._asdict() for choice in card.choices],
        "destinations": card.destinations,
        "sheets": [
            {"name": printable(sheet.name), "tags": list(map(printable, sheet.tags)), "html": render(sheet.text)}
            for sheet in card.sheets
        ],
    }
