"""A network is a pretrained BERT, perhaps with fewer layers, that turns gists into unit vectors."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_PADDING = -1
_CHUNK = 64  # texts of like length run together, so that little is padding


class Network:
    def __init__(self, folder: Path, layers: int | None = None) -> None:
        """Of its layers, `layers` evenly spaced ones are kept."""
        self.model = transformers.AutoModel.from_pretrained(folder, dtype=torch.float32).to(DEVICE)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        if layers is not None:
            stack = self.model.encoder.layer
            self.model.encoder.layer = torch.nn.ModuleList(
                stack[place * len(stack) // layers] for place in range(layers)
            )
            self.model.config.num_hidden_layers = layers

    def vectors(self, texts: Sequence[str], limit: int) -> torch.Tensor:
        """Of the first `limit` tokens of each."""
        encoded = self.tokenizer(list(texts), truncation=True, max_length=limit)["input_ids"]
        tokens = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, encoded)), True, _PADDING)
        lengths, order = (tokens != _PADDING).sum(dim=1).sort()
        parts = [
            self._pooled(tokens[rows, : sizes[-1]].to(DEVICE))
            for rows, sizes in zip(order.split(_CHUNK), lengths.split(_CHUNK), strict=True)
        ]
        return torch.nn.functional.normalize(torch.cat(parts))[order.argsort()]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _pooled(self, ids: torch.Tensor) -> torch.Tensor:
        real = ids != _PADDING
        states = self.model(ids.where(real, self.model.config.pad_token_id), real)[0]
        return (states * real[..., None]).sum(dim=1)
