"""The pre-norm transformer over an object's visible patches."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class Block(nn.Module):
    def __init__(self, width: int, heads: int, drop_path: float) -> None:
        super().__init__()
        self.heads, self.drop_path = heads, drop_path
        self.attention_norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.project = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, tokens: Tensor) -> Tensor:
        qkv = self.qkv(self.attention_norm(tokens)).unflatten(2, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in qkv.unbind(2))  # [N, heads, G, width / heads]
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = self.add(tokens, self.project(attended))
        return self.add(tokens, self.mlp(self.mlp_norm(tokens)))

    def add(self, tokens: Tensor, branch: Tensor) -> Tensor:
        """The residual sum, with stochastic depth."""
        if not (self.training and self.drop_path):
            return tokens + branch
        return torch.addcmul(tokens, branch, F.dropout(tokens.new_ones(len(tokens), 1, 1), self.drop_path))


class Transformer(nn.Module):
    def __init__(self, width: int, depth: int, heads: int, drop_path: float) -> None:
        super().__init__()
        self.position = nn.Sequential(nn.Linear(3, 128), nn.GELU(), nn.Linear(128, width))
        self.blocks = nn.ModuleList(
            Block(width, heads, drop_path * i / max(depth - 1, 1)) for i in range(depth)
        )
        self.norm = nn.LayerNorm(width)
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.trunc_normal_(layer.weight, std=0.02)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)

    def forward(self, tokens: Tensor, centres: Tensor) -> Tensor:
        """tokens: [N, G, width]; centres: [N, G, 3]."""
        position = self.position(centres)
        for block in self.blocks:
            tokens = block(tokens + position)
        return self.norm(tokens)
