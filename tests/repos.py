"""Real git repositories for tests."""

import os
import subprocess
import textwrap
from pathlib import Path

START = 1_700_000_000
DAY = 86_400


class Repo:
    def __init__(self, path, *init_options):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.commits = 0
        self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *arguments, check=True):
        date = f"{START + self.commits * DAY} +0000"
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for who in ("AUTHOR", "COMMITTER"):
            environment |= {
                f"GIT_{who}_NAME": "test",
                f"GIT_{who}_EMAIL": "test@example.invalid",
                f"GIT_{who}_DATE": date,
            }
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=environment, capture_output=True, text=True, check=check
        )
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            target = self.path / name
            if content is None:
                target.unlink()
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            target.write_bytes(content)

    def commit(self, message, files):
        self.write(files)
        self.commits += 1
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
