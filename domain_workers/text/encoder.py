"""An encoder under onnxruntime, with the pooling and prefixes that its sentence-transformers files state."""

import hashlib
import os
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from domain_workers.arrays import Floats
from domain_workers.text import encoder_files as files
from domain_workers.text.clues import Clues
from io_bounded.cache.store import digest
from io_bounded.errors import WherefixError

MAX_CHARACTERS = 4000  # more than the tokens below cover

_ISSUE_TOKENS, _PASSAGE_TOKENS = 256, 128  # time grows with them, and there are 30 passages
_VERSION = 1  # raise it with any change to how a passage becomes a vector
_POOLED_OUTPUT = "sentence_embedding"
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
}


class Identity(msgspec.Struct, frozen=True):
    """What a worker needs to open the same encoder as the coordinator."""

    name: str  # as the user gave it
    folder: str
    fingerprint: str  # of its files


class Encoder:
    def __init__(self, identity: Identity, folder: Path) -> None:
        # Official builds report usage to Microsoft unless this is set before they start.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.identity, name = identity, identity.name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a worker has one core
        options.log_severity_level = 4  # its errors are raised too
        try:
            graph = files.graph_files(folder)[0]
            self._tokenizer = Tokenizer.from_file(folder / files.TOKENIZER).compile()
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            outputs = [output.name for output in self._session.get_outputs()]
            self._output = _POOLED_OUTPUT if _POOLED_OUTPUT in outputs else outputs[0]
            self._pool = None if _POOLED_OUTPUT in outputs else _pooling(folder)
            self._max_tokens = int(_stated(folder, files.LIMITS).get("max_seq_length") or _ISSUE_TOKENS)
            prompts = _stated(folder, files.PROMPTS).get("prompts") or {}
            self._issue_prefix = str(prompts.get("query", ""))
            self._passage_prefix = str(prompts.get("document") or prompts.get("passage", ""))
        except Exception as error:  # onnxruntime's failures have no base class of their own
            raise files.unusable(name, error) from error
        self.passage_vector("a trial")  # a graph can load and still be no encoder

    def issue_vector(self, clues: Clues) -> Floats:
        return self._vector(self._issue_prefix + clues.text()[:MAX_CHARACTERS], _ISSUE_TOKENS)

    def passage_vector(self, text: str) -> Floats:
        return self._vector(self._passage_prefix + text, _PASSAGE_TOKENS)

    def _vector(self, text: str, limit: int) -> Floats:
        """Of length 1. Each text runs alone and unpadded: an 8-bit model scales its numbers by the batch."""
        from tokenizers import Truncation

        text = text.encode(errors="replace").decode()  # a path can hold lone surrogates
        try:
            truncation = Truncation(min(limit, self._max_tokens))
            ids = np.array([self._tokenizer.encode(text, padding=None, truncation=truncation).ids], np.int64)
            known = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": np.zeros_like(ids),
                "position_ids": np.arange(ids.size, dtype=np.int64)[None],
            }
            feed = {
                wanted.name: known[wanted.name]
                for wanted in self._session.get_inputs()
                if wanted.name in known
            }
            output = self._session.run([self._output], feed)[0][0].astype(np.float32)
        except Exception as error:
            raise files.unusable(self.identity.name, error) from error
        vector = self._pool(output) if self._pool else output
        if vector.ndim != 1 or not 0 < (length := np.linalg.norm(vector)) < np.inf:
            raise files.unusable(self.identity.name, "its output is not an embedding")
        normalised: Floats = vector / length
        return normalised


def identify(model: str) -> Identity:
    """Downloads the model if need be."""
    if find_spec("onnxruntime") is None:  # pyproject.toml leaves it out where it has no wheel
        raise WherefixError(
            "an encoder needs onnxruntime, which is not installed here: drop --encoder, "
            "or install wherefix where onnxruntime has a wheel (on an Intel Mac, with Python 3.13 or older)"
        )
    folder, parts = files.model_folder(model), [str(_VERSION)]
    try:
        for path in filter(Path.is_file, [*files.graph_files(folder), *map(folder.joinpath, files.SETTINGS)]):
            with path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").hexdigest())
    except OSError as error:
        raise files.unusable(model, error) from error
    return Identity(model, str(folder), digest(*parts))


@lru_cache(maxsize=1)
def open_encoder(identity: Identity) -> Encoder:
    """A machine that lacks the coordinator's folder gets the model by its name."""
    here = identify(identity.folder if Path(identity.folder).is_dir() else identity.name)
    if here.fingerprint != identity.fingerprint:
        raise WherefixError(
            f"a worker has other files for the encoder {identity.name!r}: give every machine the same ones"
        )
    return Encoder(identity, Path(here.folder))


def _stated(folder: Path, name: str) -> Any:
    return msgspec.json.decode((folder / name).read_bytes()) if (folder / name).is_file() else {}


def _pooling(folder: Path) -> Callable[[Floats], Floats]:
    if any(module["type"].endswith("Dense") for module in _stated(folder, files.MODULES)):
        raise ValueError(f"its ONNX model lacks its last layer, with the output {_POOLED_OUTPUT}")
    stated = _stated(folder, files.POOLING)
    flags = [key.split("_")[2] for key, is_on in stated.items() if key.startswith("pooling_mode_") and is_on]
    mode = stated.get("pooling_mode") or " and ".join(flags) or "mean"
    if not stated.get("include_prompt", True):
        mode += " without the prefix"
    if mode not in _POOLINGS:
        raise ValueError(f"it pools by {mode}, and not by one of {', '.join(_POOLINGS)}")
    return _POOLINGS[mode]
