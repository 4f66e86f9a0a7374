"""Running the real program, and a small shop with one bug to run it on."""

import json
import os
import subprocess
import sys

PROGRAM = [sys.executable, "-m", "wherefix"]

SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": """
        from shop.prices import apply_discount


        class Cart:
            def __init__(self, items):
                self.items = items

            def total(self, percent):
                return apply_discount(sum(self.items), percent)


        class GiftCart(Cart):
            def wrap(self):
                return "ribbon"
        """,
    "shop/prices.py": """
        def apply_discount(amount, percent):
            if percent >= 100:
                raise ValueError("discount leaves nothing to pay")
            return amount * (100 - percent) / 100


        def format_price(amount):
            return f"{amount:.2f}"
        """,
    "shop/shipping.py": """
        def postage(grams):
            if grams > 500:
                return grams // 100 - 9
            return 3
        """,
    "docs/guide.md": "# Guide\n\nFill a cart, then pay.\n",
    "tests/test_prices.py": """
        from shop.prices import apply_discount


        def test_half():
            assert apply_discount(10, 50) == 5
        """,
}

TITLE = "A full discount crashes the cart"
BODY = """\
`apply_discount` should allow 100 percent.

Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 9, in total
    return apply_discount(sum(self.items), percent)
  File "/srv/app/shop/prices.py", line 3, in apply_discount
    raise ValueError("discount leaves nothing to pay")
ValueError: discount leaves nothing to pay
"""
ISSUE = f"{TITLE}\n\n{BODY}"
CULPRIT = "shop/prices.py"


def wherefix(*arguments, stdin=b"", cwd=None, env=None):
    """The finished process, with its output as text. Decoding is strict: the output must be UTF-8."""
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        # Without bytecode, every run would compile the program again and take twice as long.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {}),
        capture_output=True,
        timeout=600,  # only a hang takes so long, but a model on a busy machine takes minutes
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def located(folder, *arguments, issue=ISSUE, **options):
    """The JSON answer of a run that found something and had nothing to complain of."""
    content = issue.encode() if isinstance(issue, str) else issue
    done = wherefix("locate", "--repo", folder, "--format", "json", *arguments, stdin=content, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def paths(answer):
    return [file["path"] for file in answer["files"]]


def skipped(answer):
    return {file["path"]: file["reason"] for file in answer["skipped"]}


def error_line(done):
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("wherefix: ")
    assert done.stderr.endswith("\n") and done.stderr[:-1].isprintable()
    return done.stderr
