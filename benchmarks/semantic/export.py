"""Turns a trained network into an encoder's folder, for `--encoder` or for the package."""

import argparse
import json
import shutil
from pathlib import Path

from safetensors.numpy import load_file

from benchmarks.semantic.graph import bert_graph
from benchmarks.semantic.taught import TAUGHT, taught_file
from domain_workers.channels.semantic import files


def export(network: Path, out: Path) -> None:
    config, gists, tokenizer = (
        json.loads((network / name).read_bytes()) for name in ("config.json", files.GISTS, files.TOKENIZER)
    )
    graph = bert_graph(load_file(network / "model.safetensors"), config, max(gists.values()))
    out.mkdir(parents=True, exist_ok=True)
    (out / "model.onnx").write_bytes(graph.SerializeToString())
    (out / files.TOKENIZER).write_text(json.dumps(tokenizer, separators=(",", ":")) + "\n")
    shutil.copyfile(network / files.GISTS, out / files.GISTS)
    shutil.copyfile(network / TAUGHT, taught_file(out))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.semantic.export", description=__doc__)
    parser.add_argument("network", type=Path, help="a BERT, as benchmarks.semantic.train left it")
    parser.add_argument("--out", type=Path, default=files.SHIPPED)
    options = parser.parse_args()
    export(options.network, options.out)


if __name__ == "__main__":
    main()
