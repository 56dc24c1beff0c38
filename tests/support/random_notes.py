"""Seeded markdown for property tests."""

import itertools

# A newline is there twice, to make it likelier.
_SPACE = ("\n", "\n", "\n\n", " ", "  ", "\t")
_LINE_STARTS = ("# ", "## ", "- ", "1. ", "- [ ] ", "- [x] ", "> ", "```", "~~~~", "---", "===")
_MARKUP = ("<!--", "-->", "|", "|---|", "*", "**", "_", "~~", "`", "[", "]", "(", ")", "![", "](")
_TEXT = ("\\", '"', "a: b", "é", "字", "text")
_HTML = ("<script>", "</script>", "<img src=x onerror=f()>")
_ADDRESSES = ("javascript:f()", "https://example.com/")
SCRAPS = (*_SPACE, *_LINE_STARTS, *_MARKUP, *_TEXT, *_HTML, *_ADDRESSES, "&lt;")


def soup(rng):
    return "".join(rng.choices(SCRAPS, k=rng.randrange(60)))


def random_note(rng):
    """A well-formed note, with its headings and its (word, is open) boxes. Decoys sit where they must not count."""
    words = (f"word{number}" for number in itertools.count())
    decoy = "# decoy\n- [ ] decoy"
    blocks, headings, boxes = [f"---\nkey: value\n{decoy}\n---"] * rng.randrange(2), [], []
    for _ in range(rng.randrange(12)):
        kind, word = rng.randrange(6), next(words)
        if kind == 0:
            headings.append(word)
            blocks.append(rng.choice([f"{'#' * rng.randint(1, 6)} {word}", f"{word}\n====", f"## {word} ##"]))
        elif kind == 1:
            fence = rng.choice("`~") * rng.randint(3, 6)
            blocks.append(f"{fence}md\n{decoy}\n{fence[1:]}\n{decoy}\n{fence}")
        elif kind == 2:
            blocks.append(rng.choice([f"<!--\n{decoy}\n-->", f"Some `<!--` text, {word}.", "- [P] no box"]))
        else:
            mark = rng.choice(" ~xX")
            boxes.append((word, mark in " ~"))
            nested = rng.choice(["", "\n   more", "\n\n   ```\n   - [ ] decoy\n   ```", "\n   - detail"])
            blocks.append(f"{rng.choice(['-', '*', '+', '1.'])} [{mark}] {word}{nested}")
    return "\n\n".join(blocks) + rng.choice(["", "\n"]), headings, boxes
