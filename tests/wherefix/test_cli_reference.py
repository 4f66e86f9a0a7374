from typing import get_args, get_type_hints

from tests.wherefix.cli_reference import PAGE, reference
from wherefix.cli.locate import locate
from wherefix.render import FORMATS


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run `make docs`"


def test_the_flag_offers_every_format():
    assert get_args(get_type_hints(locate)["format"]) == FORMATS
