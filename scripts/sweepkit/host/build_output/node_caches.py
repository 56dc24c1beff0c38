"""What tools keep in `node_modules/.cache` and `node_modules/.vite`. No record lists it."""

from __future__ import annotations

import os
import re

_IN_A_FOLDER = re.compile(r"\.(?:cache|vite)/(?P<name>@[^/]+/[^/]+|[^/]+)/.+")
# These are not named after a package, or their package is seldom at the top of node_modules.
_USUAL_NAME = re.compile(
    r"deps(?:_.+)?|vitest|.+-(?:loader|plugin)|.+-(?:development|production)|@?babel(?:/.+)?"
    r"|webpack|storybook|sb-.+|jiti|nuxt|vite|turbo|nx|prisma|rspack|mongodb-binaries"
)
_NAMED_BY_HASH = re.compile(r"[0-9a-f]{16}")


def is_in_a_tools_cache(node_modules: str, path: str) -> bool:
    """A tool keeps to a folder that has its name, or names its files by hashes. Any other folder may be a person's."""
    place = _IN_A_FOLDER.fullmatch(path)
    if not place:
        return False
    if _USUAL_NAME.fullmatch(place["name"]) or _NAMED_BY_HASH.search(path):
        return True
    return os.path.isfile(os.path.join(node_modules, place["name"], "package.json"))
