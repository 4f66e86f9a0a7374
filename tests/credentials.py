"""Invented credentials of every form that is masked. They are made at run time, so no file holds one."""

import string
import textwrap
from typing import NamedTuple

LETTERS = string.ascii_letters + string.digits
UPPER = string.ascii_uppercase + string.digits
BASE64 = LETTERS + "+/"
WINDOW = 10  # so many characters of a secret in a row count as a leak


class Credential(NamedTuple):
    text: str
    secrets: list[str]


def _drawn(random, size, alphabet=LETTERS):
    drawn = random.choices(alphabet, k=size)
    drawn[1], drawn[3], drawn[4] = "7", "Q", "3"  # by chance, a short one could lack a digit
    return "".join(drawn)


ONE_LINE_FORMS = {
    **{prefix + "{}": (36, LETTERS) for prefix in ("ghp_", "gho_", "ghs_", "npm_", "hf_", "shpat_")},
    **{prefix + "{}": (48, LETTERS + "_-") for prefix in ("sk-proj-", "sk-ant-api03-", "pypi-AgE", "ya29.")},
    "github_pat_{}": (82, LETTERS + "_"),
    "glpat-{}": (20, LETTERS + "_-"),
    "AKIA{}": (16, UPPER),
    "AIza{}": (35, LETTERS + "_-"),
    "xoxb-1234567890-{}": (24, LETTERS),
    "sk_live_{}": (24, LETTERS),
    "sk-{}": (48, LETTERS),
    "SG.aaaaaaaaaaaaaaaaaaaaaa.{}": (43, LETTERS + "_-"),
    "123456789:AA{}": (33, LETTERS),
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}": (43, LETTERS + "_-"),
    "postgres://admin:{}@db.internal:5432/shop": (14, LETTERS + "!$%@#"),
    "redis://:{}@cache": (14, LETTERS),
    "smtp://me@shop.example:{}@mail": (14, LETTERS),
    "s3://reader:a{}@bucket": (40, BASE64),
    "https://{}@git.example/shop.git": (40, LETTERS),
    "mongodb:\\/\\/root:{}@db": (14, LETTERS),
    "jdbc:mysql://db/shop?user=app&password={}&ssl=true": (14, string.ascii_letters),
    "https://hooks.slack.com/services/T0000/B0000/{}": (24, LETTERS),
    "Authorization: Bearer {}": (30, LETTERS),
    "DB_PASSWORD={}": (14, LETTERS),
    "aws_secret_access_key = {}": (40, BASE64),
    "apiKey: '{}'": (20, LETTERS),
}
KEY_LAYOUTS = {
    "as it is": "\n".join,
    "in JSON": lambda lines: '"' + "\\n".join(lines) + '\\n"',
    "joined by plus": lambda lines: " +\n".join(f'    "{line}\\n"' for line in lines),
    "in a comment": lambda lines: "\n".join(f"# {line}" for line in lines),
    "in a log": lambda lines: "\n".join(f"2026-01-02 10:00:00 INFO {line}" for line in lines),
    "wrapped narrowly": lambda lines: "\n".join(
        [lines[0], *textwrap.wrap("".join(lines[1:-1]), 14), lines[-1]]
    ),
    "cut short": lambda lines: "\n".join(lines[:3]),
    "encrypted": lambda lines: "\n".join(
        [lines[0], "Proc-Type: 4,ENCRYPTED", "DEK-Info: DES-CBC,0F", "", *lines[1:]]
    ),
}


def one_line(random, form=None):
    form = form or random.choice(list(ONE_LINE_FORMS))
    secret = _drawn(random, *ONE_LINE_FORMS[form])
    return Credential(form.format(secret), [secret])


def private_key(random, layout=None):
    label = random.choice(["RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", ""]) + "PRIVATE KEY"
    body = [_drawn(random, size, BASE64) for size in (64, 64, 64, 12)]
    lay_out = KEY_LAYOUTS[layout or random.choice(list(KEY_LAYOUTS))]
    return Credential(lay_out([f"-----BEGIN {label}-----", *body, f"-----END {label}-----"]), body)


def leaks(text, credentials):
    """The pieces of secrets that the text holds, in any case, since terms are shown in lower case."""
    secrets = [secret.lower() for credential in credentials for secret in credential.secrets]
    pieces = (secret[at : at + WINDOW] for secret in secrets for at in range(len(secret) - WINDOW + 1))
    return list(filter(text.lower().__contains__, pieces))
