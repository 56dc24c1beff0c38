"""What the page's server answers: the page itself, and the decisions so far."""

from __future__ import annotations

import json
from typing import Callable

from sweepkit.core import codec
from sweepkit.errors import EXPECTED, explain
from sweepkit.host.loopback import (
    BAD_REQUEST,
    OK,
    SERVER_ERROR,
    LoopbackServer,
    Response,
    Routes,
    error_response,
    json_response,
)
from sweepkit.review.data import SentDecision
from sweepkit.review.inbox import Inbox


def review_server(page: bytes, inbox: Inbox, on_batch: Callable[[int], None]) -> LoopbackServer:
    """`on_batch` is told how many decisions of each batch were new."""

    def show_page() -> Response:
        return Response(OK, "text/html; charset=utf-8", page)

    def list_decisions() -> Response:
        sent = {}
        for item_id, decision in inbox.decisions.items():
            sent[item_id] = codec.encode(SentDecision(decision.name, decision.into, decision.reason))
        return json_response(OK, {"sent": sent})

    def receive(body: bytes) -> Response:
        try:
            count = inbox.receive(json.loads(body))
        except (ValueError, RecursionError) as error:
            return error_response(BAD_REQUEST, str(error))
        except EXPECTED as error:
            return error_response(SERVER_ERROR, explain(error))
        on_batch(count)
        return list_decisions()

    def finish(body: bytes) -> Response:
        response = receive(body)
        return response._replace(is_last=response.status == OK)

    routes = Routes(
        get={"": show_page, "verdicts": list_decisions},
        post={"verdicts": receive, "finish": finish},
    )
    return LoopbackServer(routes)
