"""The command line. Exit status: 0 found, 1 nothing matched or a check failed, 2 error."""

import atexit
import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module


def main() -> int:
    """Run the process: whatever ends it unwinds through the context managers, which stop the workers."""
    # The arrays here are too small to gain from threads, and starting a pool delays numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports and parsing make many objects and hardly any cycles
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    statuses: list[int] = []
    atexit.register(_exit_at_once, statuses)  # before any other handler, so that it runs after them
    try:
        _import_pygit2()
        from wherefix.cli.app import run

        gc.freeze()  # what the imports made stays, so no collection need look at it
        statuses.append(run())
        return statuses[0]
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _exit_at_once(statuses: list[int]) -> None:
    """End a command that gave its status, where Python would first free every object one by one."""
    for status in statuses:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError, ValueError):  # its reader has left, or it is closed
                stream.flush()
        os._exit(status)


def _import_pygit2() -> None:
    """Import pygit2 without the system's certificates, which it would parse twice and never use here.

    The variables are put back at once, since model servers and hubs do need the certificates.
    """
    # pygit2 insists on a file or a folder that exists, and reads a folder only when it connects.
    hiding = {"SSL_CERT_FILE": os.devnull, "SSL_CERT_DIR": __path__[0]}
    given = {name: os.environ[name] for name in hiding if name in os.environ}
    os.environ.update(hiding)
    try:
        import_module("pygit2")
    finally:
        for name in hiding:
            del os.environ[name]
        os.environ.update(given)
