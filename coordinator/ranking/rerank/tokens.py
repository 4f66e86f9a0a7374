"""The size of a text in a model's tokens, estimated on the high side, since a server lends no tokenizer."""

import re

BYTES_PER_TOKEN = 3  # at most; a dense text reaches its budget of tokens sooner
_TOKEN = rb"[A-Z]?[a-z]{1,8}|[A-Z]{1,2}|[^ ]| (?=\d)"
_MARGIN = 1.05  # SmolLM2's tokenizer, whose vocabulary is small, counts up to 4% more than that pattern
_CHAT_MARKUP = r"<(?=[|\uff5c]|/?(?:s|think|(?:start|end)_of_turn)>)|\[(?=/?INST])"


def tokens_in(text: str) -> float:
    """Return an estimate that is never more for a whole text than for its lines together."""
    content = text.encode(errors="replace")
    return max(_MARGIN * len(re.findall(_TOKEN, content)), len(content) / BYTES_PER_TOKEN)


def defused(text: str) -> str:
    """Return the text with a space in everything that a chat template would take for its own markup."""
    return re.sub(_CHAT_MARKUP, r"\g<0> ", text)


def cut_to(text: str, tokens: float) -> str:
    """Return as much of the text's start as so many tokens hold, defused."""
    size = max(int(tokens), 0) * BYTES_PER_TOKEN
    kept = defused(text[:size]).encode(errors="replace")[:size].decode(errors="ignore")
    while kept and (taken := tokens_in(kept)) > tokens:
        kept = kept[: int(len(kept) * tokens / taken)]
    return kept
