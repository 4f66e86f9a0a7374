"""The command line. Exit status: 0 found, 1 nothing matched, 2 error."""

import os
import signal
import sys


def main() -> int:
    """Run the process: whatever ends it unwinds through the context managers, which stop the workers."""
    # The arrays here are too small to gain from threads, and starting a pool delays numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        from wherefix.cli.app import run

        return run()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
