"""The names of folders that hold other people's code, in lower case."""

OTHER_PEOPLES = {
    "node_modules",
    "bower_components",
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "site-packages",
    ".venv",
    "venv",
    ".tox",
    ".nox",
    "pods",
    ".git",
    ".yarn",
    ".bundle",
    ".terraform",
}
