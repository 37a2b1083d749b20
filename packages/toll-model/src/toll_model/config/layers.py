"""Builds a config from layers: preset, recipe, a file, then single settings. The last one wins."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from toll_data.errors import TollError
from toll_data.files import read_text
from toll_model.config.settings import Config, FinetuneConfig, PretrainConfig

C = TypeVar("C", bound=Config)
Layer = dict[str, Any]  # dotted names to values

KINDS = {"pretrain": PretrainConfig, "finetune": FinetuneConfig}
PRESETS = Path(__file__).with_name("presets")
RECIPES = Path(__file__).with_name("recipes")


def flatten(table: Mapping[str, Any], prefix: str = "") -> Layer:
    flat: Layer = {}
    for name, value in table.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


def settings_of(config: Config) -> Layer:
    flat = flatten(msgspec.to_builtins(config))
    del flat["kind"]
    return flat


def architecture_of(config: Config) -> Layer:
    return {
        name: value for name, value in settings_of(config).items() if name.startswith(("encoder.", "graph."))
    }


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TollError(f"{path} is not valid TOML: {error}") from error


def file_layer(path: Path, kind: type[Config]) -> Layer:
    """A TOML file's settings. Those under [pretrain] or [finetune] hold for that command alone."""
    table = read_toml(path)
    own = {KINDS[name]: table.pop(name) for name in KINDS if isinstance(table.get(name), dict)}
    return flatten(table) | flatten(own.get(kind, {}))


def shipped_layer(folder: Path, name: str, kind: type[Config]) -> Layer:
    files = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    if name not in files:
        raise TollError(f"'{name}' is none of the {folder.name}: {', '.join(files)}")
    return file_layer(files[name], kind)


def assignment_layer(assignments: Iterable[str], kind: type[Config]) -> Layer:
    """KEY=VALUE words. Values are TOML, but text needs no quotes and lists no brackets."""
    defaults = settings_of(kind())
    layer: Layer = {}
    for assignment in assignments:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise TollError(f"--set takes KEY=VALUE, not '{assignment}'")
        try:
            layer[name] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            layer[name] = text
        if defaults.get(name) == "" and not isinstance(layer[name], str):
            layer[name] = text  # a path that looks like a number or a date
        elif isinstance(defaults.get(name), tuple) and isinstance(layer[name], str):
            layer[name] = [word.strip() for word in text.split(",")]
    return layer


def resolve(kind: type[C], *layers: Layer) -> C:
    known = settings_of(kind())
    table: dict[str, Any] = {}
    for layer in layers:
        if "epochs" in layer:  # or an earlier layer's step count would silently outrank it
            table |= {"steps": 0, "min_steps": 0}
        for name, value in layer.items():
            if name not in known:
                raise TollError(f"Unknown setting '{name}'. Did you mean '{nearest(name, known)}'?")
            section, _, key = name.rpartition(".")
            (table.setdefault(section, {}) if section else table)[key] = value
    try:
        return msgspec.convert(table, kind, strict=False)
    except msgspec.ValidationError as error:
        raise TollError(f"Bad setting: {str(error).replace('$.', '')}") from error


def nearest(name: str, known: Iterable[str]) -> str:
    """Compares last parts too, since a right name often comes with a wrong section or none."""

    def likeness(candidate: str) -> float:
        pairs = [(name, candidate), (name.split(".")[-1], candidate.split(".")[-1])]
        return sum(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs)

    return max(known, key=likeness)
