import pytest
from hypothesis import settings

from tests.repos import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Every test starts with an empty cache of its own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("WHEREFIX_CACHE", str(folder))
    monkeypatch.delenv("WHEREFIX_RERANKER", raising=False)
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
