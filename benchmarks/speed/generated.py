"""A generated monorepo of any size: packages of small Python files, in a bare repository.

Half of a file's words are drawn by Zipf's law from one vocabulary, and half from its package's own topic.
"""

import random
import subprocess
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

_PACKAGE_FILES, _FOLDER_FILES = 1000, 50
_TOPIC_WORDS = 300
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_FILE = """from .{neighbour} import {0}_{1}


def {2}_{3}({4}):
    # {5} {6} {7} {8} {9}
    return {0}_{1}({4}.{10}, "{11} {12} {13}")
"""
_ISSUE = """`{2}_{3}` drops the {10} of a {4}

After {5} {6}, the {7} is wrong and we get "{11} {12} {13}". It should {8} the {9}.
"""


def generate(folder: Path, files: int) -> str:
    """Returns an issue about the first package, which is the same for every size."""
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as git:
        assert git.stdin is not None
        git.stdin.write(b"commit refs/heads/main\ncommitter a <a@example.invalid> 1 +0000\ndata 0\n")
        for path, words, neighbour in _files(files):
            text = _FILE.format(*words, neighbour=neighbour)
            git.stdin.write(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n".encode())
    return _ISSUE.format(*list(_files(_FOLDER_FILES))[-1][1])


def _files(count: int) -> Iterator[tuple[str, list[str], str]]:
    draw, vocabulary = random.Random(0), list(map("".join, product(_SYLLABLES, repeat=3)))
    draw.shuffle(vocabulary)
    zipf, stem = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1))), "base"
    for number in range(count):
        if number % _PACKAGE_FILES == 0:
            topic = draw.sample(vocabulary, _TOPIC_WORDS)
        pairs = zip(draw.choices(topic, k=7), draw.choices(vocabulary, cum_weights=zipf, k=7), strict=True)
        words, neighbour = [word for pair in pairs for word in pair], stem
        stem = f"{words[2]}_{number % _FOLDER_FILES}"
        package = f"{topic[0]}{number // _PACKAGE_FILES}"
        folder = topic[1 + number % _PACKAGE_FILES // _FOLDER_FILES]
        yield f"{package}/{folder}/{stem}.py", words, neighbour
