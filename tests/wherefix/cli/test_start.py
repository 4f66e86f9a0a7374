"""What the command does to its own process, before it reads the arguments and when it ends."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, wherefix.cli
assert wherefix.cli.main() == 0
print({name: os.environ[name] for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if name in os.environ})
"""


@pytest.mark.parametrize("given", [{}, {"SSL_CERT_FILE": "ours.pem"}], ids=["unset", "set"])
def test_the_users_choice_of_certificates_is_put_back(given):
    others = {name: value for name, value in os.environ.items() if not name.startswith("SSL_CERT_")}
    command = [sys.executable, "-c", SCRIPT, "--version"]
    done = subprocess.run(command, env=others | given, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == str(given)


def test_the_quick_exit_keeps_the_status_the_clean_up_and_buffered_output():
    script = "import atexit, sys, wherefix.cli; status = wherefix.cli.main()\n"
    script += "atexit.register(print, 'cleaned up'); sys.exit(status)"
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    done = subprocess.run([sys.executable, "-c", script, "nonsense"], env=buffered, capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"cleaned up\n")
