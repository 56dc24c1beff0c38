"""The releases that the working tree is held to. Each is its scripts/ folder, kept so that no history is needed.

To hold it to another release, add one archive, and never change it:

    git archive --format=tar.gz -o fixtures/releases/COMMIT.tar.gz COMMIT scripts
"""

import hashlib
import tarfile

import pytest

from released.versions import ARCHIVES, name_of
from support.project import git
from support.tools import ROOT


@pytest.mark.parametrize("archive", ARCHIVES, ids=name_of)
def test_an_archive_is_the_tree_of_its_commit(archive):
    commit = git(ROOT, "rev-parse", "--verify", "--quiet", f"{name_of(archive)}^{{commit}}", check=False)
    if not commit:
        pytest.skip("this copy of the project does not have that commit")
    archived = []
    with tarfile.open(archive) as tar:
        for member in tar:
            if not member.isdir():
                content = tar.extractfile(member).read()
                blob = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
                mode = "100755" if member.mode & 0o100 else "100644"
                archived.append(f"{mode} blob {blob}\t{member.name}")
    assert sorted(archived) == sorted(git(ROOT, "ls-tree", "-r", commit, "scripts").splitlines())
