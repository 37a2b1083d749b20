"""Stand-ins for what cannot ship with the tests: CLIP's weights and 3RScan's camera frames."""

import io
import string
import zipfile
import zlib

import numpy as np
import torch
from PIL import Image
from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel, CLIPTokenizer

from toll_data.sources.rscan import read_raw

WIDTH, HEIGHT, FOCAL = 48, 27, 30
INTRINSICS = np.array([[FOCAL, 0, WIDTH / 2, 0], [0, FOCAL, HEIGHT / 2, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def write_random_clip(folder, width=24):
    """CLIP's real classes, tiny and randomly initialised, with a vocabulary of letters."""
    letters = [letter + end for end in ("", "</w>") for letter in string.ascii_lowercase]
    vocabulary = {word: i for i, word in enumerate([*letters, "<|startoftext|>", "<|endoftext|>"])}
    size = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = size | {
        "vocab_size": 54,
        "bos_token_id": 52,
        "eos_token_id": 53,
        "pad_token_id": 53,
        "initializer_factor": 3.0,
    }
    torch.manual_seed(0)
    config = CLIPConfig(
        text_config=text, vision_config=size | {"image_size": 16, "patch_size": 8}, projection_dim=width
    )
    CLIPModel(config).save_pretrained(folder)
    CLIPTokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size=16).save_pretrained(folder)
    return folder


def pose_towards(target, position):
    """Camera to world. The camera is held on its side, as 3RScan's was: up is to the image's left."""
    forward = (target - position) / np.linalg.norm(target - position)
    across = np.cross([0, 0, 1], forward)
    across /= np.linalg.norm(across)
    return np.vstack([np.column_stack([np.cross(across, forward), across, forward, position]), [0, 0, 0, 1]])


def render(vertices, colours, pose):
    """Paints the vertices from far to near."""
    local = (vertices - pose[:3, 3]) @ pose[:3, :3]
    order = np.argsort(-local[:, 2])[: (local[:, 2] > 0.05).sum()]
    u, v, _ = (local[order] / local[order, 2:] @ INTRINSICS[:3, :3].T).T
    inside = (u >= 0) & (u < WIDTH) & (v >= 0) & (v < HEIGHT)
    image = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    image[v[inside].astype(int), u[inside].astype(int)] = colours[order[inside]]
    return image


def write_sequence(folder, poses, images):
    def numbers(matrix):
        return " ".join(map(str, matrix.ravel()))

    facts = {
        "m_colorWidth": WIDTH,
        "m_colorHeight": HEIGHT,
        "m_calibrationColorIntrinsic": numbers(INTRINSICS),
    }
    info = "".join(f"{key} = {value} \r\n" for key, value in facts.items())
    with zipfile.ZipFile(folder / "sequence.zip", "w") as archive:
        archive.writestr("_info.txt", info)
        for number, (pose, image) in enumerate(zip(poses, images, strict=True)):
            Image.fromarray(image).save(jpeg := io.BytesIO(), "JPEG", quality=95)
            archive.writestr(f"frame-{number:06}.color.jpg", jpeg.getvalue())
            archive.writestr(f"frame-{number:06}.pose.txt", numbers(pose))


def film(folder):
    """One frame of each object from the middle of the room, each class in a colour of its own."""
    scan = read_raw(folder)
    vertices, instance = scan.vertices[::8], scan.instance[::8]
    colours = np.zeros((len(vertices), 3), np.uint8)
    for number, name in scan.names.items():
        colours[instance == number] = list(zlib.crc32(name.encode()).to_bytes(4)[:3])
    middle = vertices.mean(0) + np.array([0.1, 0.1, 0.6])
    poses = [pose_towards(scan.vertices[scan.instance == number].mean(0), middle) for number in scan.names]
    write_sequence(folder, poses, [render(vertices, colours, pose) for pose in poses])
