import pytest

from tests.files.builds.projects import Project
from tests.files.installed import installed


@pytest.fixture
def project(repository):
    """Commits the files of a project, if its generator is there to build it."""

    def commit(generator, files):
        return Project(installed(f"bin/{generator}"), repository, files)

    return commit
