"""Adapts CLIP's image features to the classes. It is fitted once, then frozen."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

EPOCHS = 20
BATCH = 32
LEARNING_RATE = 1e-2
LABEL_SMOOTHING = 0.2
TEMPERATURE = 0.07


class Adapter(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, width))

    def forward(self, images: Tensor) -> Tensor:
        return (images + self.mlp(images)) / 2

    def fit(self, images: Tensor, classes: Tensor, text: Tensor) -> None:
        """Brings images [M, C] of classes [M] close to their class's text [classes, C]."""
        optimizer, targets = torch.optim.SGD(self.parameters(), LEARNING_RATE), F.normalize(text)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(images)).split(BATCH):
                logits = F.normalize(self(images[rows])) @ targets.T / TEMPERATURE
                F.cross_entropy(logits, classes[rows], label_smoothing=LABEL_SMOOTHING).backward()
                optimizer.step()
                optimizer.zero_grad()
        self.requires_grad_(False)
