"""Which of a repository's files count as text, and the form in which the rest of the program sees them."""

import codecs

from io_bounded.credentials.files import HOLDS_CREDENTIALS
from io_bounded.credentials.masking import is_private_key, masked
from io_bounded.decoding import decode_text
from io_bounded.snapshot.inventory import Unreadable

_BINARY_SNIFF_BYTES = 8000  # as in git
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)  # such text is full of NULs
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def searchable_text(path: str, content: bytes) -> bytes:
    """Return a file's content as UTF-8 with its credentials masked, or raise Unreadable with the reason."""
    if content.startswith(_WIDE_MARKS) or not _is_binary(content):
        content = decode_text(content).encode()
    if _is_binary(content):
        raise Unreadable(path, "binary", permanent=True)
    if content.startswith(_LFS_POINTER):
        raise Unreadable(path, "Git LFS pointer", permanent=True)
    if is_private_key(content):
        raise Unreadable(path, HOLDS_CREDENTIALS, permanent=True)
    return masked(content)


def _is_binary(content: bytes) -> bool:
    return b"\0" in content[:_BINARY_SNIFF_BYTES]
