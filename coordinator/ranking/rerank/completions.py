"""OpenAI's chat completions, as servers differ in speaking them: the request, and what comes back."""

import json
import re
from collections.abc import Set
from typing import Any, NamedTuple

from coordinator.ranking.rerank.backend import ModelFailed
from coordinator.ranking.rerank.endpoint import URL_FORM
from coordinator.ranking.rerank.tokens import tokens_in

SHORTER = "lower --reranker-tokens, or give the server a longer context"

_SCHEMA_WORDS = r"schema|response.?format|structured|grammar"
# The parts of a request that a server may refuse, the most dispensable first, and how a refusal names each.
_OPTIONAL_PARTS = {
    "chat_template_kwargs": r"chat_template_kwargs|enable_thinking",
    "temperature": r"temperature",
    "reasoning_effort": r"reasoning|thinking",
    "bounds": rf"(?:min|max)_?(?:items|length)|{_SCHEMA_WORDS}",
    "response_format": _SCHEMA_WORDS,
}
_BOUNDS = ("minItems", "maxItems", "minLength", "maxLength")
_INVALID = (400, 422)
_TOO_LONG = r"(?i)context(?! deadline| cancel)|too (?:long|large|many tokens)"  # not the `context` of Go
_AT_LEAST_A_TOKEN = r"[^\W\d_]+|\d+|\n\s*"  # tokenizers split a text at least into words, numbers and lines
# Ollama cuts a prompt to its context, to one token less, or to half of it and two tokens more.
_OLLAMA_CUTS = {2**power + extra for power in range(10, 18) for extra in (-1, 0, 2)}


class Refusal(NamedTuple):
    status: int
    message: str
    body: str  # some servers name the refused part outside the message

    @property
    def is_too_long(self) -> bool:
        return self.status == 413 or bool(re.search(_TOO_LONG, self.message))


def request_body(model: str, prompt: str, schema: dict[str, Any], dropped: Set[str]) -> bytes:
    """Return a request without the optional parts that are `dropped`.

    It does not limit the reply's tokens. Servers disagree on the limit's name, a model's thoughts count
    against it, and vLLM refuses one that the context cannot hold. The schema and the time limit end a reply.
    """
    if "bounds" in dropped:
        schema = _without_bounds(schema)
    request = {
        "model": model,
        "messages": [{"role": "user", "content": prompt}],
        "temperature": 0,
        # Ollama switches thinking off by the first of these, and vLLM by the second.
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "places", "strict": True, "schema": schema},
        },
    }
    return json.dumps({name: value for name, value in request.items() if name not in dropped}).encode()


def _without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    return {
        keyword: _without_bounds(value) if isinstance(value, dict) else value
        for keyword, value in schema.items()
        if keyword not in _BOUNDS
    }


def refusal_in(status: int, body: str) -> Refusal | None:
    """Return the refusal that a response holds, if any. LM Studio and OpenRouter may give one status 200."""
    document = _decoded(body)
    if status == 200 and not document.get("error"):
        return None
    error = document.get("error") or document.get("message") or body
    if not isinstance(error, dict):
        return Refusal(status, str(error), body)
    if status == 200 and error.get("code") in range(400, 600):
        status = error["code"]
    return Refusal(status, str(error.get("message", error)), body)


def part_to_drop(refusal: Refusal, dropped: Set[str]) -> str | None:
    """Return the part that a refusal names or, if an invalid request is not explained, the next in order."""
    if refusal.status not in (*_INVALID, 200, 500, 501):
        return None
    sent = [part for part in _OPTIONAL_PARTS if part not in dropped]
    suspects = [part for part in sent if re.search(_OPTIONAL_PARTS[part], refusal.body, re.IGNORECASE)]
    if not suspects and refusal.status in _INVALID and not refusal.is_too_long:
        suspects = sent
    return suspects[0] if suspects else None


def reply_in(body: str, prompt: str) -> str:
    """Return the model's thoughts and then its answer, since LM Studio may put the JSON in the thoughts."""
    document = _decoded(body)
    try:
        choice = document["choices"][0]
        texts = [_text(choice["message"].get(name)) for name in ("reasoning_content", "reasoning", "content")]
        tokens_read = int((document.get("usage") or {}).get("prompt_tokens") or 0)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ModelFailed(f"the reply is no chat completion: {URL_FORM}") from None
    if tokens_read and _was_cut(prompt, tokens_read, document.get("system_fingerprint") == "fp_ollama"):
        raise ModelFailed(f"the server read only {tokens_read} tokens of the prompt: {SHORTER}")
    if choice.get("finish_reason") == "length" and "}" not in texts[-1]:
        raise ModelFailed(f"it ran out of tokens before it answered: switch off its thinking, {SHORTER}")
    return "\n".join(filter(None, texts))


def _text(content: object) -> str:
    """Return the text of a message's field, which a reasoning model may give as a list of typed parts."""
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return content if isinstance(content, str) else ""


def _was_cut(prompt: str, tokens_read: int, is_ollama: bool) -> bool:
    """Tell whether a server dropped a part of the prompt in silence, from the tokens that it counted."""
    if is_ollama and tokens_read in _OLLAMA_CUTS and tokens_read < tokens_in(prompt):
        return True
    return tokens_read < len(re.findall(_AT_LEAST_A_TOKEN, prompt))


def _decoded(body: str) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    if isinstance(document, list) and document:  # Gemini puts its error in a list
        document = document[0]
    return document if isinstance(document, dict) else {}
