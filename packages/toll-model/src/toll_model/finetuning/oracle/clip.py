"""CLIP, from a hub model's name or a folder. Needs the `clip` extra."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import torch
from torch import Tensor

from toll_data.errors import TollError
from toll_data.terminal import progress_bar

BATCH = 64


class Clip:
    def __init__(self, name: str) -> None:
        try:
            from transformers import CLIPImageProcessorPil, CLIPModel, CLIPTokenizer, logging
        except ImportError as error:
            raise TollError(
                "CLIP needs the `clip` extra: pip install './packages/toll-model[clip]'"
            ) from error
        logging.disable_progress_bar()
        try:
            self.model, loading = CLIPModel.from_pretrained(
                name, dtype=torch.float32, output_loading_info=True
            )
            self.tokenizer = CLIPTokenizer.from_pretrained(name)
            self.processor = CLIPImageProcessorPil.from_pretrained(name)
        except (OSError, ValueError, RuntimeError) as error:
            cause = str(error).splitlines()[0]
            raise TollError(
                f"Cannot load CLIP from '{name}'; --clip takes a hub model or a folder. {cause}"
            ) from error
        if loading["missing_keys"]:
            raise TollError(f"'{name}' is not a whole CLIP: it lacks {min(loading['missing_keys'])}")
        self.width: int = self.model.config.projection_dim

    @torch.no_grad()
    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        """[texts, C], not normalised."""
        length, parts = self.model.config.text_config.max_position_embeddings, []
        with progress_bar() as progress:
            for start in progress.track(range(0, len(texts), BATCH), description="Embedding text"):
                words = list(texts[start : start + BATCH])
                tokens = self.tokenizer(
                    words, padding=True, truncation=True, max_length=length, return_tensors="pt"
                )
                parts.append(self.model.get_text_features(**tokens.to(self.model.device)).pooler_output.cpu())
        return torch.cat(parts)

    @torch.no_grad()
    def embed_images(self, images: Iterable[Any]) -> Tensor:
        """[images, C] of PIL images, not normalised."""
        remaining, parts = iter(images), []
        while batch := list(islice(remaining, BATCH)):
            pixels = self.processor(batch, return_tensors="pt").to(self.model.device)
            parts.append(self.model.get_image_features(**pixels).pooler_output.cpu())
        return torch.cat(parts)
