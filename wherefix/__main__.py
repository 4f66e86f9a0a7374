"""`python -m wherefix`."""

import sys

if __name__ == "__main__":
    # Python put the current folder first on the path, and it may be a repository with a numpy/ of its own.
    if not sys.flags.safe_path:
        del sys.path[0]
    from wherefix.cli import main

    sys.exit(main())
