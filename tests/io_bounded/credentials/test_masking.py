import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from io_bounded.credentials.masking import masked_text, without_addresses
from io_bounded.errors import WherefixError
from io_bounded.git.patches import parse_diff
from tests.credentials import KEY_LAYOUTS, ONE_LINE_FORMS, leaks, one_line, private_key

SURROUNDINGS = [
    "{}",
    'use("{}");',
    "# see {}.",
    "<value>{}</value>",
    '"first\\n{}"',
    "${{KEPT:-{}}}",
    "é {} é",
]


@pytest.mark.parametrize("form", ONE_LINE_FORMS)
def test_every_form_is_masked_wherever_it_stands(form):
    for seed in range(20):
        credential = one_line(random.Random(seed), form)
        for surrounding in SURROUNDINGS:
            shown = masked_text(f"before\n{surrounding.format(credential.text)}\nafter\n")
            assert not leaks(shown, [credential]), shown
            assert shown.split("\n")[::2] == ["before", "after"]


@pytest.mark.parametrize("layout", KEY_LAYOUTS)
def test_a_private_key_is_masked_and_keeps_its_lines_and_quotes(layout):
    for seed in range(20):
        key = private_key(random.Random(seed), layout)
        text = f"{key.text}\n\ndef load_the_certificate_chain(): pass\n"
        shown = masked_text(text)
        assert not leaks(shown, [key]), shown
        assert list(map(shown.count, '\n"')) == list(map(text.count, '\n"'))
        assert shown.endswith("def load_the_certificate_chain(): pass\n")


def test_a_certificate_after_a_key_stays():
    certificate = f"-----BEGIN CERTIFICATE-----\n{'MIIB' * 16}\n-----END CERTIFICATE-----"
    assert masked_text(f"{private_key(random.Random(0), 'as it is').text}\n{certificate}").endswith(
        certificate
    )


def test_only_the_secret_part_goes():
    assert masked_text("postgres://admin:hunter2@db/shop") == "postgres://admin:********@db/shop"
    assert masked_text("use ghp_" + "a" * 36 + " here") == "use ghp_******** here"


@pytest.mark.parametrize(
    "code",
    [
        'if line == "-----BEGIN RSA PRIVATE KEY-----":\n    return parsePkcs8EncryptedPrivateKey(line)',
        'f"postgres://{user}:{password}@{host}/shop"',
        "postgres://shop:${DB_PASSWORD}@db amqp://%s:%s@%s redis://:$PASSWORD@cache ftp://me:<password>@x",
        "'mysql://' + user + ':' + password + '@' + host",
        "http://localhost:8080/users/@me http://localhost:8080?to=a@b.example ssh://git@host:22/shop.git",
        "https://registry.example/@scope/name@1.2.3",
        "token = sha256Token; password = form.password1; secret: OAuth2Secret",
        'password = "password"; token = "access_token"; key = "utf8mb4_general"',
        'api_key = os.environ["SHOP_API_KEY_2"]; headers["Authorization"] = f"Bearer {token}"',
        "class sk-fading-circle-of-twelve-spinning-dots hf_hub_download_with_retries npm_package_version",
        "commit 9c63c94a0f1d2e3b4c5d6e7f8091a2b3c4d5e6f7",
    ],
)
def test_code_about_credentials_stays(code):
    assert masked_text(code) == code


@given(
    st.lists(st.sampled_from(["://", "a:", "@", "\n", "key=", '"', "ghp_", "x1" * 20, "é", "\ud800", " "]))
)
def test_masking_keeps_the_number_of_lines(pieces):
    text = "".join(pieces)
    assert masked_text(text).count("\n") == text.count("\n")


def test_addresses_are_masked_but_not_versions_handles_or_pictures():
    assert without_addresses("Thank <ann.lee+git@mail.shop.example>, twice") == "Thank <********>, twice"
    kept = "Bump vite@5.1.2 and actions/cache@v4 for @ann, with icon@2x.png"
    assert without_addresses(kept) == kept


def test_an_error_that_quotes_its_input_is_masked():
    token = one_line(random.Random(0), "ghp_{}")
    assert not leaks(str(WherefixError(f"cannot read {token.text!r}")), [token])
    with pytest.raises(WherefixError, match="malformed") as raised:
        parse_diff(f"--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n{'? ' * 26}{token.text}\n", "the diff")
    assert not leaks(str(raised.value), [token])
