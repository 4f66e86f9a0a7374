import pytest

from tests.repos import Repo
from tests.wherefix.program import SHOP


@pytest.fixture
def shop(repo):
    repo.commit("Open the shop", SHOP)
    return repo


@pytest.fixture(scope="session")
def shared_shop(tmp_path_factory):
    """The folder of a shop that no test changes."""
    repo = Repo(tmp_path_factory.mktemp("shop"))
    repo.commit("Open the shop", SHOP)
    return repo.path
