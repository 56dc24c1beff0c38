"""The rules for waiting, with a made-up clock and a limit of 9 seconds."""

import pytest

from sweepkit.host.network.git_requests import route_to
from sweepkit.host.network.patience import FETCH, LIST, PUSH, Standing, Wait

LIMIT = 9


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://dev:p@ss@Git.Example:443/a@b.git", "git.example"),
        ("http://git.example:8080/a", "git.example:8080"),
        ("git+ssh://git@git.example:22/a", "git.example"),
        ("git@git.example:a/b.git", "git.example"),
        ("alias:a", "alias"),
        ("git://[::1]:99/a", "[::1]:99"),
        ("https://dev:se/cret@git.example/a", None),
        ("/srv/a:b", None),
        ("../a.git", None),
        ("file:///srv/a", None),
        ("helper::address", None),
    ],
)
def test_the_host_of_a_url(url, host):
    route = route_to(url, LIST)
    assert (route and route.host) == host


@pytest.mark.parametrize(
    ("sort", "bytes_a_second", "is_doubted", "seconds"),
    [
        (LIST, 0, False, 9),
        (LIST, 0, True, 3),
        (LIST, 100, False, 9),
        (LIST, 50_000, True, 108),
        (FETCH, 0, False, 9),
        (FETCH, 100, False, 28),
        (FETCH, 50_000, False, 108),
        (PUSH, 0, True, 27),
    ],
)
def test_how_long_a_request_waits(sort, bytes_a_second, is_doubted, seconds):
    wait, now = Wait(sort, LIMIT, 0, is_doubted), 0
    while not wait.is_over(now):
        now += 1
        if bytes_a_second:
            wait.hear(bytes_a_second, now)
    assert now == seconds


@pytest.mark.parametrize(
    ("requests", "is_given_up"),
    [
        ([("fails", 0, 9)], False),
        ([("fails", 0, 9), ("fails", 0, 9)], True),
        ([("fails", 0, 0), ("fails", 1, 1)], True),
        ([("answers", 0, 1), ("fails", 0, 9), ("fails", 0, 9)], False),  # the repositories' own trouble
        ([("answers", 0, 1), ("fails", 2, 11), ("fails", 2, 11)], True),  # it died halfway
        ([("answers", 0, 1), ("fails", 2, 2), ("fails", 3, 3)], False),  # asking again costs nothing
        ([("fails", 0, 9), ("answers", 9, 10), ("fails", 11, 20)], False),
        ([("answers", 0, 5)] * 4, False),
        ([("answers", 0, 5), ("answers", 5, 10)], True),
        ([("answers", 0, 5), ("answers", 5, 6), ("answers", 6, 11)], False),
        ([("answers", start, start + 2) for start in range(0, 100, 2)], False),
    ],
)
def test_when_a_host_is_given_up(requests, is_given_up):
    standing = Standing()
    for number, (outcome, began, ended) in enumerate(requests):
        if outcome == "answers":
            standing.answered(str(number), Wait(LIST, LIMIT, began), ended, LIMIT)
        else:
            standing.failed(str(number), "no answer", Wait(LIST, LIMIT, began), ended, LIMIT)
    assert bool(standing.why_not_to_ask("another", LIST, LIMIT)) == is_given_up
