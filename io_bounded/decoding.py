"""From bytes that someone saved to text, whatever encoding and line ends their editor used."""

import cchardet

# The detector takes under ten Chinese characters for Big5, and a source file often holds no more.
_REPEATS = 3
# ASCII that quotes `~{` or a terminal code passes for the first two. Python has no codec for the others.
_NOT_BELIEVED = ("HZ-", "ISO-2022-", "X-ISO-", "EUC-TW", "GEORGIAN-", "VISCII")


def decode_text(content: bytes) -> str:
    """The text without a byte-order mark, and with "\\n" ending each line. Valid UTF-8 is read as such."""
    text = content.decode(_encoding_of(content), "replace")
    if "\r" not in text:
        return text
    text = text.replace("\r\n", "\n")
    # A stray "\r" among other line ends is a character: git does not count it as a line.
    return text.replace("\r", "\n") if text.count("\r") > text.count("\n") else text


def _encoding_of(content: bytes) -> str:
    if content.isascii():  # nearly every file, and far quicker to tell
        return "ascii"
    encoding = cchardet.detect(content * _REPEATS)["encoding"] or "utf-8"
    return "utf-8" if encoding.startswith(_NOT_BELIEVED) else encoding
