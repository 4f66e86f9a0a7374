"""Count the prompt tokens that a compact listing saves against a repository's plain paths.

python -m benchmarks.prompt_tokens REPOSITORY [--rev REV]
"""

import argparse
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.listings import expand_listing
from benchmarks.tables import markdown_table
from io_bounded.listing import compact_listing
from io_bounded.snapshot.repository import Repository

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rev")
    arguments = parser.parse_args()
    snapshot = Repository(arguments.repository).snapshot(arguments.rev)
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()

    def tokens(text: str) -> int:
        return len(tokenizer.encode(text).ids)

    paths = list(snapshot.blobs)
    listing = compact_listing(paths, 10**9).text
    whole, compact = tokens("\n".join(paths)), tokens(listing)
    row = [f"{len(paths):,}", f"{whole:,}", f"{compact:,}", f"{1 - compact / whole:.1%}"]
    print(markdown_table([["files", "tokens as paths", "tokens as a listing", "fewer"], row]))
    print(f"Every path is recoverable from the listing: {expand_listing(listing) == paths}")


if __name__ == "__main__":
    main()
