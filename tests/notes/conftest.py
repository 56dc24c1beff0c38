import pytest

from support.project import Project


@pytest.fixture
def repo(home):
    return Project.local(home / "code/app")
