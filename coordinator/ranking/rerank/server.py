"""The back end for a server that speaks OpenAI's chat completions: Ollama, llama-server, vLLM, LM Studio."""

import json
import os
import re
import time
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from coordinator.ranking.rerank.backend import MAX_REPLY_TOKENS, Backend, ModelFailed
from coordinator.settings import Settings
from io_bounded.errors import WherefixError

SECONDS = 180.0  # for one call with its retries; a 7B model on a CPU reads the prompt in about two minutes
PAUSES = (0.5, 2.0, 8.0)  # before each retry

_KEY = "WHEREFIX_RERANKER_KEY"
_FORM = "give --reranker a URL such as http://localhost:11434/v1"
_SHORTER = "lower --reranker-tokens, or give the server a longer context"
_PASSING = (408, 429, 502, 503, 504)
# Each server obeys one of these, and some refuse the other.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
_QUOTED = 200  # characters of a server's complaint
# Bytes in a token: more than any tokenizer takes, and more than most take.
_IMPOSSIBLE, _UNLIKELY = 6.0, 3.6


class ServerModel:
    in_flight = 4  # as many as llama-server and Ollama commonly serve at once

    def __init__(self, settings: Settings) -> None:
        self._url = _endpoint(settings.reranker or "")
        if not settings.reranker_model:
            raise WherefixError(
                "the reranker's server needs a model's name: add --reranker-model or WHEREFIX_RERANKER_MODEL"
            )
        self.name, self.identity = settings.reranker_model, f"{self._url} {settings.reranker_model}"
        self._key = os.environ.get(_KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise WherefixError(
                f"{_KEY} holds a character that no key has: set it to the reranker's key alone"
            )
        self._options = dict(_NO_THINKING)

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        from io_bounded.posting import Unanswered, post

        deadline, pauses = time.monotonic() + SECONDS, list(PAUSES)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        while True:
            options = self._options
            try:
                status, body = post(self._url, self._request(prompt, schema) | options, headers, deadline)
            except Unanswered as error:
                problem, may_pass = self._unanswered(error.kind, str(error)), error.kind == "broken"
            else:
                document = _decoded(body)
                if status == 200 and not document.get("error"):
                    return self._hidden(_content(document, prompt))
                complaint = self._hidden(_complaint(document, body))
                if refused := [name for name in options if status in (400, 422) and name in complaint]:
                    self._options = {name: value for name, value in options.items() if name not in refused}
                    continue
                problem, may_pass = self._refusal(status, complaint), status in _PASSING
            if not (may_pass and pauses and time.monotonic() + pauses[0] < deadline):
                raise ModelFailed(problem)
            time.sleep(pauses.pop(0))

    def _request(self, prompt: str, schema: dict[str, Any]) -> dict[str, Any]:
        return {
            "model": self.name,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": 0,
            "seed": 0,
            "max_tokens": MAX_REPLY_TOKENS,  # Ollama ignores `max_completion_tokens`
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "places", "strict": True, "schema": schema},
            },
        }

    def _hidden(self, text: str) -> str:
        """A server may quote the key."""
        for spelling in (self._key, json.dumps(self._key)[1:-1]) if self._key else ():
            text = text.replace(spelling, "[key]")
        return text

    def _unanswered(self, kind: str, cause: str) -> str:
        if kind == "late":
            return f"no reply within {SECONDS:g} s: lower --reranker-tokens, or use a faster model"
        cause = self._hidden(cause)[:_QUOTED]
        return f"no answer from {self._url} ({cause}): start the server, or check the URL"

    def _refusal(self, status: int, complaint: str) -> str:
        if 300 <= status < 400:
            return f"the server redirects ({status}), which is not followed: give --reranker the final URL"
        if status in (401, 403):  # its words are left out, since some quote a part of the key
            return f"the server refuses access ({status}): set {_KEY} to a key that it accepts"
        if status == 413 or re.search(r"(?i)context|too (?:long|large|many tokens)", complaint):
            cure = _SHORTER
        elif status == 404:
            cure = "check --reranker-model, and the URL's path"
        else:
            cure = "try again later" if status in _PASSING else "see the server's log"
        return f"the server says {complaint[:_QUOTED]!r} ({status}): {cure}"


def _endpoint(given: str) -> str:
    """An error never repeats the URL, which may hold a password."""
    try:
        url = urlsplit(given.strip())
        is_usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        is_usable = False
    if not is_usable or re.search(r"[^!-~]", given.strip()):
        raise WherefixError(f"the reranker's address is not a URL: {_FORM}")
    if "@" in url.netloc or url.query or url.fragment:
        raise WherefixError(f"the reranker's URL may not hold a password or a query: put a key in {_KEY}")
    base = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return urlunsplit((url.scheme, url.netloc, f"{base}/chat/completions", "", ""))


def _decoded(body: bytes) -> dict[str, Any]:
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def _complaint(document: dict[str, Any], body: bytes) -> str:
    error = document.get("error") or document.get("message") or body.decode(errors="replace")
    return str(error.get("message", error) if isinstance(error, dict) else error)


def _content(document: dict[str, Any], prompt: str) -> str:
    try:
        choice = document["choices"][0]
        # LM Studio may put the JSON among the thoughts.
        texts = [choice["message"].get(field) for field in ("reasoning_content", "reasoning", "content")]
        read = int((document.get("usage") or {}).get("prompt_tokens") or 0)
    except (LookupError, TypeError, AttributeError, ValueError):
        raise ModelFailed(f"the reply is no chat completion: {_FORM}") from None
    # Ollama silently drops the start of a prompt, and then counts exactly its context, a power of two.
    fills_context = read >= 1024 and min(read % 1024, -read % 1024) <= 4
    if read and len(prompt.encode()) / read > (_UNLIKELY if fills_context else _IMPOSSIBLE):
        raise ModelFailed(f"the server read only {read} tokens of the prompt: {_SHORTER}")
    if choice.get("finish_reason") == "length" and "}" not in str(texts[-1]):
        raise ModelFailed("it used up its reply before it answered: switch off the model's thinking")
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_address(given: str) -> bool:
    """Also one without its scheme, so that the error can say so."""
    return bool(
        re.match(r"(?i)\s*(?:[a-z]+:/+(?<=//)|https?:|localhost\b(?![.\w-])|[\w.\[\]:-]+:\d+(?:/|$))", given)
    )


BACKEND = Backend("server", _is_address, ServerModel)
