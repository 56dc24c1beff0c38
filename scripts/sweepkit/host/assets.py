"""Reading the text files that are installed with the package."""

from __future__ import annotations


def read_asset(path: str) -> str:
    """Every line ends in a plain newline, whatever the checkout made of it."""
    with open(path, encoding="utf-8") as file:
        return file.read()
