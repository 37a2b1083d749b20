"""Starts the object encoder from a checkpoint of PointDif, Point-MAE or the ToLL authors' release."""

from pathlib import Path

from torch import Tensor

from toll_data.errors import TollError
from toll_model.nn.object_encoder import ObjectEncoder
from toll_model.nn.weights import check_fit, read_tensors, under

ENCODER_PREFIXES = {
    "pointdif": "mask_encoder.",
    "base_model": "MAE_encoder.",
    "model_state_dict": "mask_encoder.",
}
IMPORTED = ("embedding.", "transformer.")

THEIR_NAMES = {
    "embedding.first.": "encoder.first_conv.0.",
    "embedding.first_norm.": "encoder.first_conv.1.",
    "embedding.lift.": "encoder.first_conv.3.",
    "embedding.mix.": "encoder.second_conv.0.",
    "embedding.mix_norm.": "encoder.second_conv.1.",
    "embedding.out.": "encoder.second_conv.3.",
    "transformer.position.": "pos_embed.",
    "transformer.blocks.": "blocks.blocks.",
    "transformer.norm.": "norm.",
    ".attention_norm.": ".norm1.",
    ".mlp_norm.": ".norm2.",
    ".qkv.": ".attn.qkv.",
    ".project.": ".attn.proj.",
    ".mlp.0.": ".mlp.fc1.",
    ".mlp.2.": ".mlp.fc2.",
}


def their_name(name: str) -> str:
    for ours, theirs in THEIR_NAMES.items():
        name = name.replace(ours, theirs)
    return name


def read_encoder(path: Path) -> dict[str, Tensor]:
    checkpoint = read_tensors(path)
    for entry, prefix in ENCODER_PREFIXES.items():
        if isinstance(checkpoint.get(entry), dict):
            return under(prefix, {str(k).removeprefix("module."): v for k, v in checkpoint[entry].items()})
    raise TollError(
        f"{path} is no PointDif or Point-MAE checkpoint: it has none of {', '.join(ENCODER_PREFIXES)}"
    )


def import_encoder(encoder: ObjectEncoder, path: Path) -> int:
    """Loads the patch embedding and the transformer, and returns how many tensors that took."""
    theirs = read_encoder(path)
    ours = {name: value for name, value in encoder.state_dict().items() if name.startswith(IMPORTED)}
    shapes: dict[str, tuple[int, ...]] = {}
    for name, value in ours.items():
        convolution = name.startswith("embedding.") and value.ndim == 2
        shapes[their_name(name)] = (*value.shape, 1) if convolution else tuple(value.shape)
        if convolution:
            shapes[their_name(name).replace("weight", "bias")] = (len(value),)
    check_fit(theirs, shapes, path)

    for name, value in ours.items():
        value.copy_(theirs[their_name(name)].view_as(value))
    # The biases that our embedding leaves out only shift what the next batch norm subtracts.
    first, lift, mix = (theirs[their_name(f"embedding.{layer}.bias")] for layer in ("first", "lift", "mix"))
    weight = ours["embedding.mix.weight"]
    ours["embedding.first_norm.running_mean"] -= first
    ours["embedding.mix_norm.running_mean"] -= weight @ lift.repeat(2).to(weight) + mix
    return len(theirs)
