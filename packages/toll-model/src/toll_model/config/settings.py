"""Every setting, with the paper's value as its default. docs/settings.md explains each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1)]
Natural = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0, le=1e6)]
NonNegative = Annotated[float, Meta(ge=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Encoder(Settings, frozen=True):
    points: Count = 1024
    patches: Count = 64
    patch_points: Count = 64
    embedding_widths: tuple[Count, Count, Count] = (128, 256, 512)
    width: Count = 384
    depth: Count = 12
    heads: Count = 6
    embed_masked_patches: bool = False

    def __post_init__(self) -> None:
        if max(self.patches, self.patch_points) > self.points:
            raise ValueError("patches and patch_points cannot exceed points")
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")


class Graph(Settings, frozen=True):
    width: Annotated[int, Meta(ge=16)] = 512
    heads: Count = 8
    layers: Count = 2

    def __post_init__(self) -> None:
        if self.width % (2 * self.heads) or self.width < 4 * self.heads:
            raise ValueError("width must be a multiple of twice the heads, and at least four times them")


class Dropout(Settings, frozen=True):
    path: Share = 0.1
    inputs: Share = 0.3
    attention: Share = 0.1
    messages: Share = 0.5
    heads: Share = 0.3


class Config(Settings, frozen=True, tag_field="kind"):
    """What pretraining and fine-tuning have in common."""

    seed: Natural = 0
    device: str = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    epochs: Count = 300
    min_steps: Natural = 0
    steps: Natural = 0
    batch_size: Count = 32
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: Positive = 1e-3
    warmup: Share = 5 / 300
    weight_decay: NonNegative = 1e-4
    gradient_clip: NonNegative = 1.0

    validations: Count = 10
    checkpoint_steps: Count = 2000
    checkpoint_minutes: Positive = 10.0
    tensorboard: bool = False

    data_fraction: Annotated[float, Meta(gt=0, le=1)] = 1.0
    encoder_checkpoint: str = ""
    rounds: Natural = 5

    encoder: Encoder = Encoder()
    graph: Graph = Graph()
    dropout: Dropout = Dropout()


class Views(Settings, frozen=True):
    shift: NonNegative = 1.0
    student_patch_mask: Share = 0.8
    teacher_patch_mask: Share = 0.1
    anchor_edge_mask: Share = 0.1
    global_edge_mask: Share = 0.2
    node_edge_mask: Share = 0.4
    teacher_edge_mask: Share = 0.1


class Layout(Settings, frozen=True):
    mode: Literal["decoupled", "coupled", "pointdif", "off"] = "decoupled"
    decoder: Literal["diffusion", "autoencoder"] = "diffusion"
    widths: Annotated[tuple[Count, ...], Meta(min_length=1)] = (128, 256, 512, 256, 128)
    diffusion_steps: Annotated[int, Meta(ge=2)] = 2000
    timesteps: Count = 4
    points: Count = 64
    box_weight: Positive = 0.5
    box_threshold: NonNegative = 1.0


class Distillation(Settings, frozen=True):
    weight: NonNegative = 0.1
    object_prototypes: Count = 1000
    edge_prototypes: Count = 200
    triplet_prototypes: Count = 500
    queue: Natural = 3840
    teacher_temperature: Annotated[float, Meta(ge=0.02)] = 0.05  # exp(1 / this) must fit float32
    student_temperature: Positive = 0.1
    sinkhorn_rounds: Count = 10
    momentum: Share = 0.99


class Geometry(Settings, frozen=True):
    weight: NonNegative = 0.0
    groups: Count = 8
    objects: Annotated[int, Meta(ge=2)] = 9


class PretrainConfig(Config, frozen=True, tag="pretrain"):
    anchors: Literal["one", "all"] | Annotated[float, Meta(gt=0, lt=1)] = "one"
    sources: tuple[str, ...] = ()
    held_out: Share = 0.05
    class_weight: NonNegative = 0.0

    views: Views = Views()
    layout: Layout = Layout()
    distillation: Distillation = Distillation()
    geometry: Geometry = Geometry()

    @property
    def distils(self) -> bool:
        return self.distillation.weight > 0 and self.layout.mode != "pointdif"

    @property
    def learns_geometry(self) -> bool:
        return self.geometry.weight > 0 and self.layout.mode != "pointdif"

    @property
    def learns_classes(self) -> bool:
        return self.class_weight > 0 and self.layout.mode != "pointdif"

    @property
    def draws_groups(self) -> bool:
        return self.learns_geometry or self.learns_classes

    def __post_init__(self) -> None:
        if self.layout.mode == "off" and not self.distils:
            raise ValueError(
                "layout.mode=off with distillation.weight=0 leaves the anchor view nothing to learn"
            )


class FinetuneConfig(Config, frozen=True, tag="finetune"):
    epochs: Count = 100
    batch_size: Count = 8
    learning_rate: Positive = 1e-4
    warmup: Share = 0.0
    gradient_clip: NonNegative = 0.0
    rounds: Natural = 0

    model: Literal["sgfn", "vlsat"] = "sgfn"
    protocol: Literal["full", "mlp-only"] = "full"
    pretrained: str = ""
    pretrained_weights: Literal["student", "teacher"] = "student"
    pretrained_rate_scale: Positive = 0.5
    head_rate_scale: Positive = 1.0
    shortcut: bool = False
    mirror: bool = False
    mirror_scores: bool = False
    stretch: Share = 0.0
    swivel: Annotated[float, Meta(ge=0, le=1)] = 0.0
    balance: Annotated[float, Meta(ge=0, le=1)] = 0.0
    object_weight: Positive = 0.1
    smoothing: Share = 0.0
    features: str = ""
    clip: str = "openai/clip-vit-base-patch32"

    def __post_init__(self) -> None:
        if self.pretrained and self.encoder_checkpoint:
            raise ValueError("start from either a pretrained run or encoder_checkpoint, not both")


# A run may resume with other values of these. They never change what is learned, or they are
# paths whose contents have a fingerprint.
OPERATIONAL = (
    "device",
    "checkpoint_steps",
    "checkpoint_minutes",
    "tensorboard",
    "pretrained",
    "encoder_checkpoint",
    "features",
)
