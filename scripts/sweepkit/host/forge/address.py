"""Which forge a remote's URL leads to.

A host is never taken for a public one because their names look alike.
"""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.host import ssh
from sweepkit.host.forge.model import Project

# https://github.com/owner/name.git
_URL = re.compile(r"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d*)?/(?P<path>.+)")
# git@github.com:owner/name.git
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[\w.-]+):(?!//)(?P<path>.+)")
_PUBLIC = re.compile(r"(?:(?:ssh|altssh|www)\.)?(github\.com|gitlab\.com)")
_GITHUB_TENANT = re.compile(r"(?:ssh\.)?([\w-]+\.ghe\.com)")
# People give such names as github.com-work to a public host in their ssh config.
_ALIAS_OF_PUBLIC = re.compile(r"git(hub|lab)\.com[-_][\w-]*")
_PROGRAMS = {"github": "gh", "gitlab": "glab"}
_HOST_VARIABLES = {"GH_HOST": "gh", "GITLAB_HOST": "glab"}


class Address(NamedTuple):
    host: str
    path: str
    is_ssh: bool


def address_of(url: str) -> Address | None:
    """The parts of a remote's URL, or None for a folder on this machine."""
    match = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not match:
        return None
    path = re.sub(r"\.git$", "", match["path"].strip("/"))
    scheme = match.groupdict().get("scheme", "ssh")
    return Address(match["host"], path, is_ssh="ssh" in scheme)


def is_public(project: Project) -> bool:
    return bool(_PUBLIC.fullmatch(project.host))


def project_at(url: str) -> Project | None:
    """The project that the URL names, or None if it is on no known forge."""
    address = address_of(url)
    if address is None or "/" not in address.path or address.host.startswith("-"):
        return None
    as_written = _project_on(address.host, address.path)
    if not address.is_ssh:
        return as_written
    resolved = _project_on(ssh.real_host(address.host), address.path)
    if resolved is None and as_written and not is_public(as_written):
        return as_written  # a company's forge may take ssh on another address
    return resolved


def _project_on(host: str, path: str) -> Project | None:
    host = host.lower()
    public = _PUBLIC.fullmatch(host)
    if public:
        public_host = public[1]
        forge = public_host.partition(".")[0]
        return Project(_PROGRAMS[forge], public_host, path)
    tenant = _GITHUB_TENANT.fullmatch(host)
    if tenant:
        return Project("gh", tenant[1], path)
    for variable, program in _HOST_VARIABLES.items():
        if host == _host_in(variable):
            return Project(program, host, path)
    first_label, _, domain = host.partition(".")
    if first_label in _PROGRAMS and domain and not _ALIAS_OF_PUBLIC.fullmatch(host):
        return Project(_PROGRAMS[first_label], host, path)
    return None


def _host_in(variable: str) -> str:
    """The host in a variable, which people set to a whole URL as often as to a name."""
    without_scheme = os.environ.get(variable, "").strip().rpartition("://")[2]
    return re.split("[:/]", without_scheme)[0].lower()
