import pytest
from hypothesis import HealthCheck, settings

from support import Project, without_posix

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has an empty one."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("REROLL_CACHE", str(folder))
    monkeypatch.setenv("REROLL_SLOW_SECONDS", "1000")  # or a busy machine would add notes to stderr
    return folder


@pytest.fixture(autouse=True)
def receipts(tmp_path_factory, monkeypatch):
    """Where reroll notes the files that it wrote. Each test starts with none."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty folder to work in."""
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(params=["native", "portable"])
def either_system(request, tmp_path_factory, monkeypatch):
    """The processes that a test starts are as here, and then as where nothing can fork."""
    if request.param == "portable":
        for name, value in without_posix(tmp_path_factory.mktemp("portable")).items():
            monkeypatch.setenv(name, value)
