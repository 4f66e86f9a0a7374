"""The one binary format, for cache records, indexes and messages: MessagePack, then flat arrays.

    checksum (4 bytes) | header size (4) | MessagePack header | arrays, each aligned to 8 bytes

Arrays are read in place, so an index in a memory map costs no copy.
"""

import struct
import zlib
from mmap import mmap
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")

_PREFIX = struct.Struct("<II")
_CHECKSUM_SIZE = 4
_ALIGNMENT = 8  # that of the widest element, so that arrays are read in place


class Damaged(Exception):
    """The bytes are not what `pack` wrote for the type asked for."""


def _padding(size: int) -> bytes:
    return bytes(-size % _ALIGNMENT)


def pack(value: object) -> bytes:
    """Encode structs, containers and numpy arrays."""
    chunks: list[bytes | memoryview] = []
    size = 0

    def set_aside(array: object) -> object:
        nonlocal size
        if isinstance(array, np.generic):
            return array.item()
        if not isinstance(array, np.ndarray):
            raise NotImplementedError(f"cannot pack {type(array)}")
        offset = size
        chunks.extend((array.ravel().view(np.uint8).data, _padding(array.nbytes)))
        size += array.nbytes + len(chunks[-1])
        return array.dtype.str, array.shape, offset

    header = msgspec.msgpack.encode(value, enc_hook=set_aside)
    chunks[:0] = len(header).to_bytes(4, "little"), header, _padding(len(header))
    checksum = 0
    for chunk in chunks:
        checksum = zlib.crc32(chunk, checksum)
    return b"".join([checksum.to_bytes(_CHECKSUM_SIZE, "little"), *chunks])


def checksum_of(buffer: bytes | mmap) -> int:
    """The one that it claims."""
    return int.from_bytes(buffer[:_CHECKSUM_SIZE], "little")


def unpack(buffer: bytes | mmap, kind: type[T], checked: bool = False) -> T:
    """Decode what `pack` wrote. Arrays are read-only views of `buffer`."""
    view = memoryview(buffer)
    if len(view) < _PREFIX.size:
        raise Damaged("too short")
    checksum, header_size = _PREFIX.unpack_from(view)
    if not checked and zlib.crc32(view[_CHECKSUM_SIZE:]) != checksum:
        raise Damaged("wrong checksum")
    header_end = _PREFIX.size + header_size
    first = header_end + len(_padding(header_size))

    def array_at(_: type, place: Any) -> Any:
        dtype, shape, offset = place
        return np.ndarray(shape, dtype, view, first + offset)

    try:
        return msgspec.msgpack.decode(view[_PREFIX.size : header_end], type=kind, dec_hook=array_at)
    except msgspec.DecodeError as error:
        raise Damaged(str(error)) from error
