"""Our 8-bit graph of a real BERT, against its publisher's tokenizer and another's export."""

import shutil
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from benchmarks.semantic.export import export
from benchmarks.semantic.taught import TAUGHT
from domain_workers.channels.semantic import files
from domain_workers.channels.semantic.encoder import identify, open_encoder
from io_bounded.errors import WherefixError


def test_an_export_gives_the_vectors_of_its_network(tmp_path):
    try:
        oracle = open_encoder(identify("Xenova/all-MiniLM-L6-v2"))
    except WherefixError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    for name in ("config.json", "model.safetensors", files.TOKENIZER):
        shutil.copyfile(
            Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name)), tmp_path / name
        )
    (tmp_path / files.GISTS).write_text('{"issue_tokens": 32, "passage_tokens": 32}')
    (tmp_path / TAUGHT).touch()
    export(tmp_path, tmp_path / "out")
    ours = open_encoder(identify(str(tmp_path / "out")))
    for text in ("cart", "shop billing tax : compute tax : amount region rate unknown"):
        assert ours.passage_vector(text) @ oracle.passage_vector(text) > 0.97
