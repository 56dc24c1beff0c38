"""What was observed about a folder. These are plain values, so the judge cannot reach the system."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Sequence

from sweepkit.core.verdicts import Finding
from sweepkit.host.processes.model import Process

if TYPE_CHECKING:
    from sweepkit.host.browser_pins import Build

CHROMIUM = "org.chromium.Chromium"
# A bundle id -> the names that its process has had.
APPS = {
    "com.google.Chrome": ("Google Chrome",),
    "com.brave.Browser": ("Brave Browser",),
    "com.microsoft.edgemac": ("Microsoft Edge",),
    "com.openai.codex": ("Codex", "ChatGPT"),
    "com.openai.chat": ("ChatGPT", "ChatGPT Classic"),
    CHROMIUM: ("Chromium", "chromium", "chromium-browser"),
}


class Content(Enum):
    """What a folder holds, to go by its place and its name."""

    PLAYWRIGHT_BUILD = auto()
    DOWNLOAD = auto()  # one version of another tool's browser
    THROWAWAY = auto()
    BROWSER_CACHE = auto()
    CLONE = auto()  # macOS's copy of a running application, for checking its signature
    FOREIGN_CLONE = auto()
    LOGINS = auto()
    HOME = auto()  # a variable points at the home folder, or above it


NEVER_DELETED = (Content.FOREIGN_CLONE, Content.LOGINS, Content.HOME)


class Need(NamedTuple):
    """What Playwright's own records say about one of its builds."""

    packages: Sequence[str] = ()  # the installed Playwrights that need it
    missing: Sequence[str] = ()  # those that are no longer where their link says, as they are shown
    is_installing: bool = False
    unreadable: str | None = None  # why the records could not be read


class Target(NamedTuple):
    """A folder in one of the known places, before anyone has looked at who uses it."""

    path: str
    tool: str
    content: Content
    reinstall: str = ""
    user_patterns: Sequence[str] = ()  # for the command lines that may need it without having it open
    app: str = ""  # the bundle id of the application that it belongs to
    build: Build | None = None  # what a project would pin to need it
    need: Need = Need()
    may_be_renamed: bool = False  # a throwaway whose name its tool would not have made


class Folder(NamedTuple):
    """The signs that a folder is not what its name says."""

    is_linked: bool = False
    is_folder: bool = True
    holds_home: bool = False
    overlaps_real_profile: bool = False
    is_other_users: bool = False
    is_checkout: bool = False
    holds_checkout: bool = False  # looked for only in a throwaway, since a download may come with one
    holds_profile: bool = False


class CacheFacts(NamedTuple):
    target: Target
    pinned_by: Sequence[str] = ()
    pinned_by_names: Sequence[str] = ()  # the same projects, as they are shown
    include_installed: bool = False
    # These are read in this order, until one cannot be.
    folder: Folder | None = None
    uses: Sequence[Finding] = ()
    needed_by: Sequence[Process] = ()
    running_app: Sequence[Process] = ()
    idle_seconds: float = 0.0  # read only for a throwaway
    unreadable: str | None = None
