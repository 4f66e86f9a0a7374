"""The forms that an issue arrives in (bytes, a tracker's JSON, a quoted string), as one plain text."""

import json
import re
from unicodedata import normalize

from coordinator.issue.forms.answers import without_answers
from coordinator.issue.forms.headers import without_headers
from coordinator.issue.forms.records import from_json
from coordinator.issue.patterns import lazy
from io_bounded.credentials.masking import masked_text
from io_bounded.decoding import decode_text
from io_bounded.errors import WherefixError

MAX_ISSUE_BYTES = 1 << 20  # far above what trackers accept, and read in seconds

_LINE_BREAK = lazy(r"\r\r?\n|[\r\x85\u2028\u2029]")
# Logs saved from a browser spell the escape character as a visible symbol or as a caret pair.
_TERMINAL_CODE = lazy(
    r"[\x1b\u241b]\[[0-?]{0,40}[@-~]"
    r"|(?:\^\[|[\ufffd\u2190]|\\u001[bB]|\\u\{1b\}|\\x1[bB]|[\\#]033|\\e|ESC)\[[\d;]{0,40}[mK]"
)
# Pasting often drops it altogether. `rate[5m]` looks the same, so only a code that ends a colour is proof.
_BARE_RESET = lazy(r"\[(?:0?0|39|39;49;00|0;39)m|\[m(?:$|(?=\[\d))", re.MULTILINE)
_BARE_CODE = lazy(r"\[(?:\d{1,3}+(?:;\d{1,3}+){0,12}+m|m(?![\]\w])|[012]?K(?![\]\w]))")
_INVISIBLE = lazy(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ADDRESS = lazy(r"<?(?:https?://|www\.|git(?:hub|lab)\.com/)\S++")
_ESCAPE = lazy(r"\\([nrt\"'\\])")
_ESCAPED = {"n": "\n", "r": "", "t": "\t"}


def decode_issue(data: bytes) -> str:
    """The text of a saved issue, in whatever encoding."""
    _check_size(len(data))
    text = decode_text(data)
    if "\0" in text:
        raise WherefixError("the issue is binary data; save it as UTF-8 text")
    return text


def plain_text(issue: str) -> str:
    """Return the title and body with `\\n` for every line break and with credentials masked.

    Terminal codes and invisible characters are removed.
    """
    _check_size(len(issue))
    _check_size(len(issue.encode(errors="replace")))
    text = _LINE_BREAK.sub("\n", _unquoted(from_json(issue.lstrip("\ufeff").strip())))
    text = _INVISIBLE.sub("", _without_terminal_codes(text)).replace("\xa0", " ").strip()
    _refuse_address(text)
    text = masked_text(text)
    return without_answers(without_headers(normalize("NFC", text)).strip()).strip()


def unescaped(text: str) -> str:
    """Text that was printed as a string literal, with its line breaks and quotes back."""
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text)


def _without_terminal_codes(text: str) -> str:
    if "[" not in text:
        return text
    text = _TERMINAL_CODE.sub("", text)
    return _BARE_CODE.sub("", text) if _BARE_RESET.search(text) else text


def _check_size(size: int) -> None:
    if size > MAX_ISSUE_BYTES:
        raise WherefixError("the issue is larger than 1 MiB; keep the description and the relevant log lines")


def _refuse_address(text: str) -> None:
    """A link to a file is a clue; any other says nothing until it is opened, and nothing is opened."""
    if _ADDRESS.fullmatch(text) and "/blob/" not in text:
        raise WherefixError(
            "the issue is only an address: give its text, or run `wherefix locate URL`"
            " if it is an issue on GitHub or GitLab"
        )


def _unquoted(text: str) -> str:
    """`jq .body` without `-r` prints one quoted line with its line breaks escaped."""
    if not (text.startswith('"') and text.endswith('"') and "\\n" in text and "\n" not in text):
        return text
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        return unescaped(text[1:-1])
