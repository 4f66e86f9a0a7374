import pytest

from io_bounded.snapshot.repository import Repository


@pytest.fixture(scope="module")
def snapshot(shared_shop):
    return Repository(shared_shop).snapshot()
