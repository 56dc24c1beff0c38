"""A sweep of 20 repositories whose hosts never answer, against the same sweep offline. The hosts are on loopback."""

import shutil
import socket
from contextlib import ExitStack, suppress

from timing import git, measure, repository, script, sealed

REPOSITORIES = 20
LIMIT_SECONDS = 10


def connections_to(listener):
    """The system completes each connection by itself, so they are all still waiting to be accepted."""
    listener.setblocking(False)
    count = 0
    with suppress(BlockingIOError):
        while True:
            listener.accept()[0].close()
            count += 1
    return count


def sweep_with_dead_hosts(home, first, host_count):
    folder = home / f"with-{host_count}"
    with ExitStack() as stack:
        hosts = [stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=64)) for _ in range(host_count)]
        for number in range(REPOSITORIES):
            root = shutil.copytree(first, folder / f"app{number}")
            port = hosts[number % host_count].getsockname()[1]
            git(root, "remote", "add", "origin", f"https://127.0.0.1:{port}/app{number}.git")
        offline, _ = measure(script("sweep", "--under", folder, "--offline"), home)
        online, _ = measure(script("sweep", "--under", folder), home)
        connections = sum(map(connections_to, hosts))
    waits = (online - offline) / LIMIT_SECONDS
    print(f"{REPOSITORIES} repositories, with {host_count} of {host_count} hosts dead: {connections} connections")
    print(f"  {online:.1f} s against {offline:.1f} s offline; the difference is {waits:.1f} times the limit")


def main():
    with sealed() as home:
        first = repository(home / "first", {"app.txt": "text\n"})
        for host_count in (1, 4):
            sweep_with_dead_hosts(home, first, host_count)


if __name__ == "__main__":
    main()
