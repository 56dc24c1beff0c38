import random
import re
from html.parser import HTMLParser

from support.random_notes import random_note, soup
from sweepkit.review.render import render

TAGS = "h1 h2 h3 h4 h5 h6 p pre code ul ol li span a em strong del br hr blockquote div table tr th td"
ATTRIBUTES = "class title href target rel start role aria-label"


class Checker(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS.split()
        assert set(dict(attributes)) <= set(ATTRIBUTES.split())
        assert dict(attributes).get("href", "https://").startswith(("https://", "http://", "mailto:"))
        self.open += [] if tag in ("br", "hr") else [tag]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        raise AssertionError(data)


def test_any_text_becomes_balanced_and_harmless_html():
    for seed in range(3000):
        checker = Checker()
        checker.feed(render(soup(random.Random(seed))))
        assert not checker.open, seed


def test_no_word_is_lost_and_the_boxes_are_the_readers():
    for seed in range(300):
        text, _, boxes = random_note(random.Random(seed))
        html = render(text)
        assert re.findall(r"word\d+", html) == re.findall(r"word\d+", text), seed
        assert re.findall(r'class="task (\w+)"', html) == ["open" if is_open else "done" for _, is_open in boxes], seed


def test_nesting_past_the_limit_is_shown_as_it_is():
    assert "deep" in render("> " * 5000 + "deep")
    assert "deep" in render("- " * 5000 + "deep")
