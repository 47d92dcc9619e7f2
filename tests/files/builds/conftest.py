import pytest

from tests.files.builds.projects import Project
from tests.files.installed import installed


@pytest.fixture
def project(repository, monkeypatch):
    """Commits the files of a project, if its generator is there to build it."""
    # Half of its links are dead on purpose, which must not pass for rules that do not fit.
    monkeypatch.setattr("crawler.files.calibration.WHOLESALE", 1000)

    def commit(generator, files):
        return Project(installed(f"bin/{generator}"), repository, files)

    return commit
