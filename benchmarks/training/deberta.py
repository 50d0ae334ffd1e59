"""DeBERTa-v3 with a low-rank adapter (LoRA; Hu et al., 2021) on each of its layers' matrices.

It scores only the relative positions in reach, by a shifted view. That makes training on a processor bearable.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from citewell.models.runtime import relative_buckets

MATRICES = [f"attention.self.{part}_proj" for part in ("query", "key", "value")]
MATRICES += ["attention.output.dense", "intermediate.dense", "output.dense"]
# A processor without its own instructions for bfloat16 is three times as slow with it.
PRECISION = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


class AdaptedDeberta(nn.Module):
    """`adapter` holds, by each matrix's name, the pair whose product is added to it."""

    def __init__(self, tensors, config: dict, rank: int, first_adapted: int) -> None:
        super().__init__()
        self.config, self.adapter, self._tensors, self._frozen = config, {}, tensors, {}
        for layer in range(first_adapted, config["num_hidden_layers"]):
            for name in (f"encoder.layer.{layer}.{matrix}" for matrix in MATRICES):
                rows, columns = self._weight(f"{name}.weight").shape
                down, up = torch.randn(rank, columns) / columns**0.5, torch.zeros(rows, rank)
                self.adapter[name] = nn.Parameter(down), nn.Parameter(up)
        self.trained = nn.ParameterList(each for pair in self.adapter.values() for each in pair)

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """Sequences are padded with 0."""
        length, span = ids.shape[1], self.config["position_buckets"]
        hidden = self._normalised(self._weight("embeddings.word_embeddings.weight")[ids], "embeddings.LayerNorm")
        table = self._normalised(self._weight("encoder.rel_embeddings.weight"), "encoder.LayerNorm")
        distances = np.arange(2 * length) - (length - 1)
        positions = [table[relative_buckets(sign * distances, self.config) + span] for sign in (-1, 1)]
        padding = torch.where(ids == 0, -1e4, 0).to(PRECISION)[None, :, None, :]
        for layer in (f"encoder.layer.{index}." for index in range(self.config["num_hidden_layers"])):
            attended = self._attention(hidden, layer, positions, padding)
            hidden = hidden + self._dense(attended, layer + "attention.output.dense")
            hidden = self._normalised(hidden, layer + "attention.output.LayerNorm")
            inner = functional.gelu(self._dense(hidden, layer + "intermediate.dense"))
            hidden = self._normalised(hidden + self._dense(inner, layer + "output.dense"), layer + "output.LayerNorm")
        return hidden.float()

    def _attention(self, hidden, layer, positions, padding):
        (batch, length, size), heads = hidden.shape, self.config["num_attention_heads"]
        scale = (3 * size / heads) ** -0.5

        def by_head(values, matrix):
            return self._dense(values, layer + matrix).view(-1, heads, size // heads).transpose(0, 1).contiguous()

        def against(content, projected):
            wide = (content @ (projected * scale).mT).view(heads, batch, -1)
            shifted = wide[..., length - 1 : length - 1 + length * (2 * length - 1)]
            return shifted.view(heads, batch, length, -1)[..., :length]

        flat = [by_head(hidden, matrix) for matrix in MATRICES[:3]]
        query, key, value = (each.view(heads, batch, length, -1) for each in flat)
        scores = (query * scale) @ key.mT + against(flat[0], by_head(positions[0], MATRICES[1]))
        scores = scores + against(flat[1], by_head(positions[1], MATRICES[0])).mT + padding
        return (scores.softmax(-1) @ value).permute(1, 2, 0, 3).reshape(batch, length, size)

    def _dense(self, values, name):
        flat = values.reshape(-1, values.shape[-1])
        output = functional.linear(flat, self._weight(f"{name}.weight"), self._weight(f"{name}.bias"))
        if name in self.adapter:
            down, up = (each.to(PRECISION) for each in self.adapter[name])
            output = output.addmm_(flat @ down.T, up.T)
        return output.view(*values.shape[:-1], -1)

    def _normalised(self, values, name):
        weight, bias = (self._weight(f"{name}.{part}") for part in ("weight", "bias"))
        return functional.layer_norm(values, weight.shape, weight, bias, self.config["layer_norm_eps"])

    def _weight(self, name):
        if name not in self._frozen:
            self._frozen[name] = torch.from_numpy(self._tensors(name)).to(PRECISION)
        return self._frozen[name]
