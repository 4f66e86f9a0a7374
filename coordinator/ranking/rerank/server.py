"""The back end for a server that speaks OpenAI's chat completions, on this machine or hosted."""

import json
import os
import re
import time
from typing import Any

from coordinator.ranking.rerank import completions
from coordinator.ranking.rerank.backend import Backend, ModelFailed
from coordinator.ranking.rerank.completions import Refusal
from coordinator.ranking.rerank.endpoint import KEY_VARIABLE, Unanswered, completions_url, post
from coordinator.settings import Settings
from io_bounded.errors import WherefixError

SECONDS = 180.0  # for one call with its retries; a 7B model on a CPU reads the prompt in about two minutes
PAUSES = (0.5, 2.0, 8.0)  # before each retry

_BUSY = (408, 429, 502, 503, 504, 529)
_QUOTED = 200  # characters of a server's complaint


class _MayPass(ModelFailed):
    """A failure that is worth another try."""

    def __init__(self, problem: str, retry_after: float | None = None) -> None:
        super().__init__(problem)
        self.retry_after = retry_after


class ServerModel:
    in_flight = 4  # as many as llama-server and Ollama commonly serve at once

    def __init__(self, settings: Settings) -> None:
        self._url = completions_url(settings.reranker or "")
        if not settings.reranker_model:
            raise WherefixError(
                "the reranker's server needs a model's name: add --reranker-model or WHEREFIX_RERANKER_MODEL"
            )
        self.name, self.identity = settings.reranker_model, f"{self._url.geturl()} {settings.reranker_model}"
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise WherefixError(
                f"{KEY_VARIABLE} holds a character that no key has: set it to the reranker's key alone"
            )
        self._dropped = frozenset[str]()  # the optional parts that the last answered request lacked

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        """Ask until the model answers once, or a failure is final."""
        deadline, dropped, retries = time.monotonic() + SECONDS, set(self._dropped), 0
        while True:
            try:
                return self._ask(prompt, schema, dropped, deadline)
            except _MayPass as failure:
                # A server that says when to come back is believed for as long as there is time.
                if retries >= len(PAUSES) and failure.retry_after is None:
                    raise
                pause = max(PAUSES[min(retries, len(PAUSES) - 1)], failure.retry_after or 0.0)
                if time.monotonic() + pause >= deadline:
                    raise
            time.sleep(pause)
            retries += 1

    def _ask(self, prompt: str, schema: dict[str, Any], dropped: set[str], deadline: float) -> str:
        """Send the request, and again without each part that the server refuses, which joins `dropped`."""
        while True:
            request = completions.request_body(self.name, prompt, schema, dropped)
            try:
                response = post(self._url, request, self._headers(), deadline - time.monotonic())
            except TimeoutError:
                cure = "lower --reranker-tokens, or use a faster model"
                raise ModelFailed(f"no reply within {SECONDS:g} s: {cure}") from None
            except Unanswered as error:
                address = self._url._replace(query="").geturl()
                problem = f"no answer from {address} ({self._quoted(str(error))}): {error.cure}"
                raise (_MayPass if error.may_pass else ModelFailed)(problem) from None

            refusal = completions.refusal_in(response.status, response.body)
            if refusal is None:
                # Only an answer shows that these parts were to blame, and not the prompt or the key.
                self._dropped = frozenset(dropped)
                return self._hidden(completions.reply_in(response.body, prompt))
            if part := completions.part_to_drop(refusal, dropped):
                dropped.add(part)
            elif refusal.status in (*_BUSY, 500):
                raise _MayPass(self._problem(refusal), response.retry_after)
            else:
                raise ModelFailed(self._problem(refusal))

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
            if "api-version=" in self._url.query:  # Azure's deployments look for a key in their own header
                headers["api-key"] = self._key
        return headers

    def _problem(self, refusal: Refusal) -> str:
        status = refusal.status
        if 300 <= status < 400:
            return f"the server redirects ({status}), which is not followed: give --reranker the final URL"
        if status in (401, 403):  # its words are left out, since some quote a part of the key
            return f"the server refuses access ({status}): set {KEY_VARIABLE} to a key that it accepts"
        if status in _BUSY:
            cure = "try again later"
        elif refusal.is_too_long:
            cure = completions.SHORTER
        elif status == 404:
            cure = "check --reranker-model, and the URL's path"
        else:
            cure = "see the server's log"
        return f"the server says {self._quoted(refusal.message)!r} ({status}): {cure}"

    def _quoted(self, complaint: str) -> str:
        """Return the start of a complaint, without the key or the URL's query."""
        return self._hidden(complaint).replace(f"?{self._url.query}", "?")[:_QUOTED]

    def _hidden(self, text: str) -> str:
        """Return a server's text without the key, which it may quote plainly or as JSON."""
        if self._key:
            in_json = json.dumps(self._key)[1:-1]
            for spelling in (self._key, in_json, in_json.replace("/", r"\/")):
                text = text.replace(spelling, "[key]")
        return text


def _is_address(given: str) -> bool:
    """Tell whether it is a URL, even one without its scheme, so that the error can say so."""
    return bool(
        re.match(r"(?i)\s*(?:[a-z]+:/+(?<=//)|https?:|localhost\b(?![.\w-])|[\w.\[\]:-]+:\d+(?:/|$))", given)
    )


BACKEND = Backend("server", _is_address, ServerModel)
