"""From an object's points to one feature vector."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from toll_model.config.settings import Encoder
from toll_model.nn.initialise import keep_variance
from toll_model.nn.patch_embedding import PatchEmbedding
from toll_model.nn.patches import Patches, group, normalise, pick
from toll_model.nn.transformer import Transformer


class Pooling(nn.Module):
    def __init__(self, token_width: int, width: int) -> None:
        super().__init__()
        self.mask_token = nn.Parameter(0.02 * torch.randn(token_width))
        self.first = nn.Sequential(
            nn.Linear(token_width, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )
        self.of_token = nn.Linear(width, width)
        self.of_pooled = nn.Linear(width, width, bias=False)
        self.second = nn.Sequential(nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        keep_variance(self)

    def forward(self, tokens: Tensor, masked: int) -> Tensor:
        """[N, V, C] to [N, D]. The masked slots are all alike, so one stands in, counted `masked` times."""
        log_count = tokens.new_zeros(tokens.shape[1], 1)
        if masked:
            tokens = torch.cat([tokens, self.mask_token.expand(len(tokens), 1, -1)], 1)
            log_count = F.pad(log_count, (0, 0, 0, 1), value=math.log(masked))

        def soft_pool(values: Tensor) -> Tensor:
            return ((values + log_count).softmax(1) * values).sum(1)

        hidden = self.first(tokens)
        return soft_pool(self.second(self.of_token(hidden) + self.of_pooled(soft_pool(hidden))[:, None]))


class ObjectEncoder(nn.Module):
    def __init__(self, settings: Encoder, width: int, drop_path: float) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = PatchEmbedding(settings.embedding_widths, settings.width)
        self.transformer = Transformer(settings.width, settings.depth, settings.heads, drop_path)
        self.pooling = Pooling(settings.width, width)

    def group(self, points: Tensor) -> Patches:
        return group(points, self.settings.patches, self.settings.patch_points)

    def masked_patches(self, share: float) -> int:
        return math.floor(share * self.settings.patches)

    def forward(self, points: Tensor, patches: Patches | None = None, mask: float = 0.0) -> Tensor:
        """[N, P, 3], anywhere and of any size, to [N, D]. `mask` is the share of patches to hide."""
        patches = self.group(points) if patches is None else patches
        points = normalise(points)
        masked = self.masked_patches(mask)
        if not masked:
            tokens = self.embed(points, patches)
        else:
            visible = torch.rand(patches.centres.shape, device=points.device).argsort(1)[:, masked:]
            everything, patches = patches, patches.select(visible)
            if self.settings.embed_masked_patches and self.training:  # they count in the batch statistics
                tokens = pick(self.embed(points, everything), visible)
            else:
                tokens = self.embed(points, patches)
        tokens = self.transformer(tokens, pick(points, patches.centres))
        return self.pooling(tokens, masked).to(points.dtype)

    def embed(self, points: Tensor, patches: Patches) -> Tensor:
        local = pick(points, patches.members) - pick(points, patches.centres)[:, :, None]  # [N, G, K, 3]
        return self.embedding(local.flatten(0, 1)).unflatten(0, patches.centres.shape)
