"""The back end for a GGUF model, through llama-cpp-python."""

import json
import re
from datetime import date
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from coordinator.cluster.executors.cores import usable_cores
from coordinator.ranking.rerank.backend import MAX_REPLY_TOKENS, Backend, ModelFailed
from coordinator.ranking.rerank.model_files import model_file
from coordinator.settings import Settings
from io_bounded.errors import WherefixError

_SLOT = "WHEREFIXSLOT"
_SPARE = 1.25  # the prompt's size is an estimate
_SOME_DAY = date(2025, 1, 1)  # for a template that asks, so that the prompt is the same every day


class LlamaModel:
    in_flight = 1

    def __init__(self, settings: Settings) -> None:
        if find_spec("llama_cpp") is None:
            raise WherefixError(
                "a GGUF reranker needs llama-cpp-python: install the extra, wherefix[rerank], "
                "or give --reranker a server's URL, or drop it and WHEREFIX_RERANKER"
            )
        self._path = model_file(settings.reranker or "")
        self._context = int(_SPARE * settings.reranker_tokens) + MAX_REPLY_TOKENS
        self.name, status = settings.reranker_model or self._path.name, self._path.stat()
        self.identity = f"{self._path} {status.st_size} {status.st_mtime_ns}"

    def reply(self, prompt: str, schema: dict[str, Any]) -> str:
        from llama_cpp.llama_grammar import LlamaGrammar

        tokens, metadata = self.tokens(prompt), self._model.metadata
        trained_for = int(metadata.get(f"{metadata['general.architecture']}.context_length", self._context))
        if len(tokens) + MAX_REPLY_TOKENS > (context := min(self._context, trained_for)):
            raise ModelFailed(
                f"{len(tokens)} tokens do not fit its context of {context}: lower --reranker-tokens"
            )
        self._model.reset()  # reusing an earlier prompt's prefix would change the last digits
        grammar = LlamaGrammar.from_json_schema(json.dumps(schema), verbose=False)
        done = self._model.create_completion(
            tokens, max_tokens=MAX_REPLY_TOKENS, temperature=0, grammar=grammar
        )
        return str(done["choices"][0]["text"])

    def tokens(self, prompt: str) -> list[int]:
        """Only the model's own frame may hold special tokens."""
        model = self._model
        end = model.detokenize([model.token_eos()], special=True).decode()
        before, after = frame_of(model.metadata.get("tokenizer.chat_template"), end)
        return [
            *model.tokenize(before.encode(), add_bos=True, special=True),
            *model.tokenize(prompt.encode(errors="replace"), add_bos=False, special=False),
            *model.tokenize(after.encode(), add_bos=False, special=True),
        ]

    @cached_property
    def _model(self) -> Any:
        from llama_cpp import Llama

        # llama.cpp's threads spin, so more of them than usable cores is many times slower.
        return Llama(
            str(self._path),
            n_ctx=self._context,
            n_threads=usable_cores(),
            n_threads_batch=usable_cores(),
            n_gpu_layers=-1,  # all, in a build that has a GPU
            flash_attn=True,
            verbose=False,
        )


def frame_of(template: str | None, end_token: str) -> tuple[str, str]:
    """The text before and after a user's message, up to where the answer starts."""
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    templates = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    # These two tags only mark what a model is trained on.
    plain = re.sub(
        r"(\{%-?\s*)(end)?generation(\s*-?%\})", _as_condition, template or f"{_SLOT}\n\nAnswer:\n\n"
    )
    text = templates.from_string(plain).render(
        messages=[{"role": "user", "content": _SLOT}],
        add_generation_prompt=True,
        enable_thinking=False,
        strftime_now=_SOME_DAY.strftime,
        bos_token="",  # the tokenizer adds it
        eos_token=end_token,
    )
    before, after = text.split(_SLOT)
    return before, after + "\n</think>\n\n" * after.rstrip().endswith("<think>")


def _as_condition(tag: re.Match[str]) -> str:
    return tag[1] + ("endif" if tag[2] else "if true") + tag[3]


BACKEND = Backend("gguf", lambda _: True, LlamaModel)
