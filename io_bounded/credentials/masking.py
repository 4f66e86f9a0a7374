"""Masking: each recognisable credential in a text becomes asterisks. Lines and quotes stay where they are.

Every file that is read passes through here, so each kind of credential is found by a quick scan for a
literal, and the slower patterns see only the places that the scan gives.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

MASK = b"********"  # no word, so that it is no search term

_Span = tuple[int, int]
# For the scans that every text gets: most texts are short, and `re`'s own cache takes longer than they do.
_compiled: Callable[[bytes], re.Pattern[bytes]] = cache(re.compile)

# Private keys, as PEM, OpenSSH, OpenPGP, SSH2 and PuTTY write them.
_KEY_HEADERS = (rb"PRIVATE KEY(?: BLOCK)? ?-{4,5}", rb"Private-Lines: \d++")
_KEY_FILE = rb"\s*+(?:-{4,5} ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-)"
_BASE64 = rb"(?:[A-Za-z\d+/=]|\\/)"
_ARMOUR_FIELD = rb"(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}+"
# Between two lines of a key stand quotes, escapes and operators or, in a log, any prefix.
_KEY_LINE = (
    rb"(?:%b|\\++[nrt]|[^A-Za-z\d]){0,200}+%b{16,}+" % (_ARMOUR_FIELD, _BASE64)
    + rb"|(?:(?!END )(?s:.)){0,200}?%b{60,}+" % _BASE64
)
_FOOTER = rb"(?=-{4,5} ?END )"
# Long lines and a short last one, or else any bare text that stands between the header and the footer.
_KEY_BODY = rb"(?:%b)++(?:(?s:.){0,200}?%b)?|[\w\s+/=\\]{8,4000}+%b" % (_KEY_LINE, _FOOTER, _FOOTER)
_KEY_PIECE = rb"\\++[nrt]|(%b{4,}+)" % _BASE64

# Tokens that announce their issuer. The prefix stays, since it tells a reader what stood there.
_TOKEN_FORMS = (
    rb"gh[pousr]_([A-Za-z\d]{30,}+)|github_pat_(\w{22,}+)",  # GitHub
    rb"gl(?:pat|dt|rt|ptt|cbt|oas|soat)-([\w.-]{20,}+)",  # GitLab
    rb"A[KS]IA([A-Z\d]{16})(?![A-Za-z\d])",  # AWS
    rb"AIza([\w-]{35})|GOCSPX-([\w-]{24,}+)|(?<=ya29\.)([\w.-]{20,}+)",  # Google
    rb"x(?:ox[abeoprs]|app)-([A-Za-z\d-]{10,}+)",  # Slack
    rb"[sr]k_(?:live|test)_([A-Za-z\d]{16,}+)|whsec_([A-Za-z\d+/=]{24,}+)",  # Stripe
    rb"sk-(?:(?:proj|ant|svcacct|admin|or)-([\w-]{20,}+)|([A-Za-z\d]{32,}+))",  # OpenAI, Anthropic and others
    rb"(?:npm|hf|gsk|r8|do[opr]_v1|shp(?:at|ss|ca|pa)|lin_api|sbp)_([A-Za-z\d]{32,}+)",
    rb"pypi-(AgE[\w-]{20,}+)|(?:dckr_pat|glsa|sntry[su])_([\w+/=-]{24,}+)|dapi([a-f\d]{32})",
    rb"(?<=SG\.)([\w-]{20,}+\.[\w-]{20,}+)|(?<=hv[sb]\.)([\w-]{24,}+)",  # SendGrid, Vault
    rb"(?<=\d{8}:)(AA[\w-]{33})|AGE-SECRET-KEY-(1[A-Z\d]{58})",  # Telegram, age
    rb"eyJ([\w-]{10,}+\.eyJ[\w-]{5,}+\.[\w-]*+)",  # a JSON Web Token
    rb"LS0tLS1CRUdJTi([A-Za-z\d+/=]{40,}+)",  # a PEM file in Base64, as Kubernetes keeps it
)
_IS_IN_WORD = bytes(ord("w") if re.match(rb"[\w-]", bytes([byte])) else ord(" ") for byte in range(256))
_LONG_WORD = b"w" * 20  # every token has one

_IN_URL = (
    rb"://(?:"
    rb"(?P<user>[^\s/:\"'`<>]{0,200}+):(?!\d++[?#])(?P<password>[^\s/\"`]{1,200})@(?=[\w\[${<%])"
    rb"|[\w.-]{1,200}+:(?!\d++/)(?P<base64>[\w+/=]{1,200}+)@(?=\w)"
    rb"|(?P<token>[\w-]{20,200}+)@"
    rb"|(?:hooks\.slack\.com/\w++|discord(?:app)?\.com/api/webhooks)/(?P<hook>[\w/-]{30,}+))"
)
_PLACEHOLDER = rb"[$#%]?[{(<\[].*[})>\]]s?|\$(?:[A-Z_]+\d?|[a-z_]+)|%(?:[sv]|\w+%)|\W+|.*['\s]\W.*"

# A value of no known form counts as a credential if its name says so, and it does not read like code.
# Each pattern starts at a rare letter and looks behind for the rest, since `re` stops at every first letter.
_KINDS_OF_KEY = b"api secret access private account master signing encryption license app".split()
_NAME_ENDINGS = (
    rb"w(?:ord(?<=password)|d(?<=pwd)|d(?<=passwd))",
    rb"cret(?<=secret)",
    rb"ke(?:n(?<=token)|y(?:%b))" % b"|".join(b"(?<=%bkey)|(?<=%b[_.-]key)" % (k, k) for k in _KINDS_OF_KEY),
)
_ASSIGNED = (
    rb"\\?[\"']?\]?[ \t]{0,20}+(?:=>|:=|[=:])[ \t]{0,20}+"
    rb"(?:\\?(?P<quote>[\"'])(?P<quoted>[^\s\"'\\]{8,}+)\\?(?P=quote)"
    rb"|(?P<bare>[\w+/=~!@#%^*-][\w+/=~!@#$%^*-]{5,}+)(?P<goes_on>\.\w|<\w|[(\[:])?)"
)
_NAMED_VALUES = tuple(ending + _ASSIGNED for ending in _NAME_ENDINGS)
_AUTHORIZATION = rb"zation(?<=authorization)\W{1,8}+(?:basic|bearer|token) ([\w+/=.~-]{12,}+)"
_QUERY_PASSWORD = rb"word=(?<=[?&;]password=)([^\s&;\"'`\\]++)"

# Its domain ends in letters, unlike a package's version, and is no picture's name, as in icon@2x.png.
_ADDRESS = r"(?<![\w.+%-])[\w.+%-]++(?:\[bot\])?@(?!\dx\.)(?:[\w-]++\.)+[^\W\d_]{2,}\b"


def masked(content: bytes) -> bytes:
    """Return UTF-8 text with its private keys, tokens and passwords masked."""
    spans = [*_private_keys(content), *_tokens(content), *_in_urls(content), *_named_values(content)]
    if not spans:
        return content
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [content[position:start], MASK]
        position = max(position, end)
    return b"".join([*pieces, content[position:]])


def masked_text(text: str) -> str:
    """Return a string with its credentials masked."""
    return masked(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")


def without_addresses(text: str) -> str:
    """Return a string with its e-mail addresses masked."""
    return re.sub(_ADDRESS, MASK.decode(), text) if "@" in text else text


def is_private_key(content: bytes) -> bool:
    """Tell whether a file opens as a private key does, whatever its name."""
    return bool(re.match(_KEY_FILE, content))


def _private_keys(content: bytes) -> Iterator[_Span]:
    """A header that no Base64 follows is a constant of some parser, and stays."""
    for pattern in _KEY_HEADERS:
        position = 0
        while header := _compiled(pattern).search(content, position):
            position = header.end()
            is_footer = b"END " in content[max(header.start() - 20, 0) : header.start()]
            if not is_footer and (body := re.compile(_KEY_BODY).match(content, position)):
                pieces = re.compile(_KEY_PIECE).finditer(content, position, body.end())
                yield from (piece.span(1) for piece in pieces if piece[1])
                position = body.end()


def _tokens(content: bytes) -> Iterator[_Span]:
    words = content.translate(_IS_IN_WORD) + b" "
    position = 0
    while (start := words.find(_LONG_WORD, position)) >= 0:
        position = words.find(b" ", start)
        if token := _token_pattern().match(content, start):
            yield token.span(token.lastindex or 0)
            position = max(position, token.end())


@cache
def _token_pattern() -> re.Pattern[bytes]:
    # Within a word, a token may follow a separator, or the rest of an escape such as \n or %3D.
    lead = rb"(?:(?:[^\W_]*+[_-]){1,6}?|[nrt]|[0-9A-F]{2})??"
    return re.compile(rb"%b(?:%b)" % (lead, b"|".join(_TOKEN_FORMS)))


def _in_urls(content: bytes) -> Iterator[_Span]:
    # Some JSON writers escape every slash. The stand-in has the same length, so that places stay.
    for url in _compiled(_IN_URL).finditer(content.replace(rb":\/\/", b"__://")):
        for part in ("password", "base64", "hook"):
            if url[part] and not re.fullmatch(_PLACEHOLDER, url[part]):
                yield url.span(part)
        for part in ("user", "token"):  # some services take a token in place of the user's name
            if url[part] and re.fullmatch(rb"[\w-]{20,}", url[part]) and _looks_random(url[part]):
                yield url.span(part)


def _named_values(content: bytes) -> Iterator[_Span]:
    lowered = content.lower()
    for pattern in _NAMED_VALUES:
        for found in _compiled(pattern).finditer(lowered):
            if found["quoted"] and _could_be_password(found["quoted"]):
                yield found.span("quoted")
            elif found["bare"] and not found["goes_on"]:
                # In code, a bare word is a name. After PASSWORD=, as a shell has it, it is the value.
                is_variable = re.fullmatch(rb"[A-Z]++(?:=|: )", content[found.start() : found.start("bare")])
                if _looks_random(found["bare"]) or (is_variable and _could_be_password(found["bare"])):
                    yield found.span("bare")
    for pattern in (_AUTHORIZATION, _QUERY_PASSWORD):
        for found in _compiled(pattern).finditer(lowered):
            if not re.fullmatch(_PLACEHOLDER, found[1]):
                yield found.span(1)


def _looks_random(word: bytes) -> bool:
    """Names such as `sha256Token` have digits too, but few, and in one place."""
    return bool(re.search(rb"[A-Za-z]", word) and re.search(rb"\d{4}|\d\D++\d", word))


def _could_be_password(literal: bytes) -> bool:
    has_both = re.search(rb"[a-z]", literal) and re.search(rb"\d", literal)
    return bool(has_both) and not re.search(rb"://|[$#]\{|\{\{|^[./]", literal)
