"""Which forge a remote's URL leads to. A host is never taken for a public one because their names look alike."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.host import ssh
from sweepkit.host.forge.model import Project

_URL = re.compile(r"(?P<scheme>[a-z+]+)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d*)?/(?P<path>.+)")
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[\w.-]+):(?!//)(?P<path>.+)")
_PUBLIC = re.compile(r"(?:(?:ssh|altssh|www)\.)?(github\.com|gitlab\.com)")
_GITHUB_TENANT = re.compile(r"(?:ssh\.)?([\w-]+\.ghe\.com)")
_ALIAS_OF_PUBLIC = re.compile(r"git(hub|lab)\.com[-_][\w-]*")
_PROGRAMS = {"github": "gh", "gitlab": "glab"}
_HOST_VARIABLES = {"GH_HOST": "gh", "GITLAB_HOST": "glab"}


class Address(NamedTuple):
    host: str
    path: str
    is_ssh: bool


def address_of(url: str) -> Address | None:
    """None for a folder on this machine."""
    match = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not match:
        return None
    path = re.sub(r"\.git$", "", match["path"].strip("/"))
    return Address(match["host"], path, "ssh" in match.groupdict().get("scheme", "ssh"))


def is_public(project: Project) -> bool:
    return bool(_PUBLIC.fullmatch(project.host))


def project_at(url: str) -> Project | None:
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
        return Project(_PROGRAMS[public[1].partition(".")[0]], public[1], path)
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
    """People set these to a whole URL as often as to a name."""
    without_scheme = os.environ.get(variable, "").strip().rpartition("://")[2]
    return re.split("[:/]", without_scheme)[0].lower()
