"""Parsing: from the bytes of one file to its outline."""

from domain_workers.parsing.languages import DOCUMENTS, language_of
from domain_workers.parsing.outline import Definition, Import, Outline

__all__ = ["Definition", "Import", "Outline", "language_of", "outline_of"]


def outline_of(content: bytes, language: str) -> Outline:
    """What `content` defines, imports and calls. `language` is an answer of `language_of`."""
    if language == "text":
        return Outline()
    content = content.removeprefix(b"\xef\xbb\xbf")
    if b"\r" in content:  # one byte is found many times faster than two
        content = content.replace(b"\r\n", b"\n")
    # Imported here because a warm query parses nothing.
    if language in DOCUMENTS:
        from domain_workers.parsing.sections import sections_of

        return Outline(sections_of(content, language))
    from domain_workers.parsing.code import outline_of_code

    return outline_of_code(content, language)
