from hypothesis import given
from hypothesis import strategies as st

from io_bounded.packing import pack, unpack
from io_bounded.strings import Strings

texts = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=6)


@given(st.lists(texts, unique=True), st.text(max_size=3))
def test_strings_come_back_in_order_and_are_found(strings, other):
    stored = unpack(pack(Strings.of(strings)), Strings)
    assert list(stored) == [stored[number] for number in range(len(stored))] == strings
    assert list(map(stored.number_of, strings)) == list(range(len(strings)))
    assert (stored.number_of(other) is None) == (other not in strings)


def test_strings_that_share_a_hash_stay_apart():
    assert list(map(Strings.of(["plumless"]).number_of, ["plumless", "buckeroo"])) == [0, None]
    assert Strings.of(["plumless", "buckeroo"]).number_of("buckeroo") == 1
