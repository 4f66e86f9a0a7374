"""Convert a SmolLM2 model on the Hugging Face hub to an 8-bit GGUF file, for the reranker's tests.

    python -m benchmarks.make_gguf [NAME]

Prints the file's path. The file is kept in the user's cache folder, and made only once.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import numpy.typing as npt
from huggingface_hub import hf_hub_download
from platformdirs import user_cache_path

TEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

Weights = npt.NDArray[np.float32]


def converted(name: str = TEST_MODEL) -> Path:
    target = user_cache_path("wherefix-test-models", ensure_exists=True) / f"{Path(name).name}-Q8_0.gguf"
    if not target.exists():
        draft = target.with_suffix(".draft")
        _convert(name, draft)
        draft.replace(target)
    return target


def _convert(name: str, target: Path) -> None:
    config = _json(name, "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, name, config)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for key, weights in _tensors(Path(hf_hub_download(name, "model.safetensors"))):
        if count := heads.get(key.split(".")[-2]):
            # The hub's layout rotates a head's two halves, and llama.cpp's rotates neighbouring pairs.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        renamed = names[key.removesuffix(".weight")] + ".weight"
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_tokenizer(writer: gguf.GGUFWriter, name: str, config: dict[str, Any]) -> None:
    tokenizer = _json(name, "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_json(name, "tokenizer_config.json")["chat_template"])


def _tensors(path: Path) -> Iterator[tuple[str, Weights]]:
    """The safetensors library cannot give bfloat16 to numpy. It is the upper half of a float32."""
    content = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    header = json.loads(content[8:start].tobytes())
    header.pop("__metadata__", None)
    for key, entry in header.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{key} is {entry['dtype']}, and only bfloat16 models are converted")
        first, last = entry["data_offsets"]
        halves = np.asarray(content[start + first : start + last]).view(np.uint16)
        yield key, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _json(name: str, file: str) -> Any:
    return json.loads(Path(hf_hub_download(name, file)).read_bytes())


if __name__ == "__main__":
    print(converted(*sys.argv[1:]))
