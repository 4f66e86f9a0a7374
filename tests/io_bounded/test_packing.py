import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from msgspec import Struct

from io_bounded.packing import Damaged, pack, unpack


class Parcel(Struct):
    name: str
    raw: bytes
    tables: list[np.ndarray]


tables = arrays(
    st.sampled_from(["u1", "i2", "u4", "i8", "f4", "f8", "?"]), array_shapes(min_side=0, max_side=4)
)
parcels = st.builds(Parcel, st.text(), st.binary(), st.lists(tables, max_size=4))


@given(parcels)
def test_a_value_comes_back_with_aligned_read_only_arrays(parcel):
    back = unpack(pack(parcel), Parcel)
    assert (back.name, back.raw) == (parcel.name, parcel.raw)
    for sent, got in zip(parcel.tables, back.tables, strict=True):
        assert (got.dtype, got.shape, got.tobytes()) == (sent.dtype, sent.shape, sent.tobytes())
        assert got.flags.aligned
        assert not got.flags.writeable


def test_a_strided_array_keeps_its_values():
    table = np.arange(12).reshape(3, 4).T[::2]
    assert unpack(pack(table), np.ndarray).tolist() == table.tolist()


@given(parcels, st.data())
def test_a_changed_byte_a_cut_and_an_addition_are_detected(parcel, data):
    packed = pack(parcel)
    place = data.draw(st.integers(0, len(packed) - 1))
    garbled = bytearray(packed)
    garbled[place] ^= data.draw(st.integers(1, 255))
    for damaged in (bytes(garbled), packed[:place], packed + b"\0", bytes(len(packed))):
        with pytest.raises(Damaged):
            unpack(damaged, Parcel)


@pytest.mark.parametrize("other", [7, {"name": "x"}, {"name": "x", "raw": b"", "tables": ["no array"]}])
def test_a_value_of_another_type_is_damage(other):
    with pytest.raises(Damaged):
        unpack(pack(other), Parcel)
