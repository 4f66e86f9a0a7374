"""Addresses and timestamps, whose pieces ("https", "com", "08") would match files by chance."""

import re
from urllib.parse import unquote

from coordinator.issue.names import is_compound
from coordinator.issue.paths import URL
from coordinator.issue.patterns import lazy

_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d{1,9}+)?(?: ?[AP]M\b)?(?:Z\b| ?(?:UTC|GMT)?[+-]\d\d:?\d\d| UTC| GMT)?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAY = (
    r"(?:19|20)\d\d[-/.]\d\d[-/.]\d\d|\d\d?[/.-]\d\d?[/.-](?:19|20)\d\d"
    rf"|\d\d?[ /-]{_MONTH}[ /-]\d{{4}}|{_MONTH} +\d\d?(?:, \d{{4}}|(?= \d\d:))"
)
_TIMESTAMP = lazy(
    rf"(?<![\w.:])(?:(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:{_DAY})(?:[T :](?:{_CLOCK}|\d\d:\d\d))?"
    rf"|(?:\d\d-\d\d )?{_CLOCK})(?!\w)"
)
_TIME_SIGN = r"\d(?::\d\d|\d{3})"  # minutes or a year; the pattern above is slow
_PLACE = r"(?:https?://)?(?P<host>[^/?#]*+)(?P<path>[^?#]*+)(?:\?[^#]*+)?(?P<fragment>.*+)"
_OWN_HOST = r"localhost\b|[\d.]++(?::|$)|.*:\d++$|api\."
_FORGE = r"(?:[\w-]++\.)?git(?:hub|lab)(?:usercontent)?\.com"
_REVISION = r"/(?:blob|blame|raw|tree)/[^/]++/"
_NAME = r"(?a)(?<![\w.-])[A-Za-z_][\w.]*+(?![\w-])"
_PAGE_ENDING = r"\.(?:html?|php|aspx?|png|jpe?g|gif|pdf)\b"
_GENERATED = r"\d[A-Za-z]++\d|\d{3}"


def without_noise(text: str, is_prose: bool) -> str:
    text = URL.sub(lambda url: _telling_part(url, is_prose), text)
    return _TIMESTAMP.sub("", text) if re.search(_TIME_SIGN, text) else text


def _telling_part(url: re.Match[str], is_prose: bool) -> str:
    """A linked file's path, a request's route, or the names in the address of a reference page."""
    place = re.match(_PLACE, unquote(url[0], errors="ignore"))
    assert place is not None
    path = place["path"]
    if revision := re.search(_REVISION, path):
        return path[revision.end() :]
    if re.fullmatch(_FORGE, place["host"]):
        return ""
    is_requested = url.string.endswith(("GET ", "POST ", "PUT ", "PATCH ", "DELETE "), 0, url.start())
    if not is_prose or is_requested or re.match(_OWN_HOST, place["host"]) or "/api/v" in path:
        return path
    names = re.findall(
        _NAME, re.sub(_PAGE_ENDING, "", path.rstrip("/.").rpartition("/")[2] + place["fragment"])
    )
    return " ".join(
        name
        for name in names
        if (is_compound(name) or "." in name.strip(".")) and not re.search(_GENERATED, name)
    )
