#!/usr/bin/env python3
"""Score the scan for notes against note-labels.tsv, which is model-labelled. Only `loose` files should be listed."""

import argparse
import csv
import json
from collections import Counter
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from timing import git, measure, script, sealed


def mirror(folder, name):
    """Of GitHub's OWNER/NAME. Call it outside `sealed`, which hides the user's proxy settings."""
    path = folder.resolve() / f"{name.partition('/')[2]}.git"
    if not path.exists():
        git(folder, "clone", "-q", "--mirror", f"https://github.com/{name}", path)
    return path


def listed_paths(source, commit, clone):
    git(clone.parent, "clone", "-q", "--shared", "--no-checkout", source, clone)
    git(clone, "reset", "-q", "--hard", commit)
    measure(script("scan", "--out", clone.parent / "plan.json"), clone)
    return {path for item in json.loads((clone.parent / "plan.json").read_text())["items"] for path in item["paths"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path, help="the folder that keeps a mirror of each repository")
    args = parser.parse_args()
    with open(Path(__file__).with_name("note-labels.tsv"), encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    sources = {name: mirror(args.mirrors, name) for name in {row["repository"] for row in labels}}
    total, listed = Counter(), Counter()
    with sealed() as scratch:
        for number, ((name, commit), rows) in enumerate(groupby(labels, itemgetter("repository", "commit"))):
            found = listed_paths(sources[name], commit, scratch / str(number))
            for row in rows:
                is_loose, is_listed = row["label"] == "loose", row["path"] in found
                total[is_loose] += 1
                listed[is_loose] += is_listed
                if is_loose != is_listed:
                    print(f"{'missed' if is_loose else 'wrongly listed'} {name} {row['path']}")
    print(f"listed {listed[True]} of {total[True]} loose notes, and {listed[False]} of {total[False]} other files")


if __name__ == "__main__":
    main()
