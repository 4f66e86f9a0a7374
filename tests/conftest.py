import copy
import shutil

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
    monkeypatch.setenv("WHEREFIX_TRUST", f"{folder}-trust.json")
    for name in ("WHEREFIX_RERANKER", "WHEREFIX_RERANKER_MODEL", "WHEREFIX_RERANKER_KEY"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The project of `tests/sample_project.py`, shared by all tests: only read it."""
    from tests.sample_project import build

    return build(tmp_path_factory.mktemp("sample") / "shop")


@pytest.fixture
def project(sample, tmp_path):
    """A copy of the sample project that a test may change."""
    own = copy.copy(sample)
    own.path = shutil.copytree(sample.path, tmp_path / "project", ignore=shutil.ignore_patterns("hooks"))
    return own
