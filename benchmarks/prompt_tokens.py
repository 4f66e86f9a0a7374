"""Count the prompt tokens that bounded reads save: previews against whole files, listings against paths.

python -m benchmarks.prompt_tokens REPOSITORY [--rev REV]
"""

import argparse
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.listings import expand_listing
from benchmarks.tables import markdown_table
from io_bounded.listing import compact_listing
from io_bounded.reads import lines_of, preview
from io_bounded.snapshot.inventory import Unreadable
from io_bounded.snapshot.repository import Repository

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PREVIEW_CHARS = 1200  # about what a leading file of the shortlist gets
LEAST_LINES = (500, 1000, 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rev")
    arguments = parser.parse_args()
    snapshot = Repository(arguments.repository).snapshot(arguments.rev)
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()

    def tokens(text: str) -> int:
        return len(tokenizer.encode(text).ids)

    sizes = []  # of each long Python file: its lines, its tokens, and its preview's tokens
    for path in snapshot.blobs:
        try:
            lines = lines_of(snapshot, path) if path.endswith(".py") else []
        except Unreadable as error:
            print(error)
            continue
        if len(lines) >= min(LEAST_LINES):
            # A focus that is longer than the budget makes the preview as large as it can be.
            shown = preview(lines, [(len(lines) // 2, len(lines))], PREVIEW_CHARS).text
            sizes.append((len(lines), tokens("\n".join(lines)), tokens(shown)))

    rows = [["what", "files", "whole", "bounded", "fewer"]]
    for least in LEAST_LINES:
        if large := [size for size in sizes if size[0] >= least]:
            _, whole, bounded = map(sum, zip(*large, strict=True))
            rows.append(
                _row(f"previews of Python files of {least:,} lines or more", len(large), whole, bounded)
            )
    paths = list(snapshot.blobs)
    listing = compact_listing(paths, 10**9).text
    rows.append(_row("compact listing of every path", len(paths), tokens("\n".join(paths)), tokens(listing)))
    print(markdown_table(rows))
    print(f"Every path is recoverable from the listing: {expand_listing(listing) == paths}")


def _row(what: str, files: int, whole: int, bounded: int) -> list[str]:
    return [what, f"{files:,}", f"{whole:,}", f"{bounded:,}", f"{1 - bounded / whole:.1%}"]


if __name__ == "__main__":
    main()
