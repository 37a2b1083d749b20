"""A pipeline's TOML file. docs/pipelines.md describes it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from toll_data.errors import TollError
from toll_model.config.layers import nearest, read_toml

Value = str | int | float | list[str]  # one word, or several


class Pipeline(Struct, frozen=True, forbid_unknown_fields=True):
    steps: dict[str, str]
    report: str  # the step whose JSON fills the table
    columns: Annotated[list[str], Meta(min_length=1)]
    variants: Annotated[dict[str, dict[str, Value]], Meta(min_length=1)]
    seeds: Annotated[tuple[int, ...], Meta(min_length=1)] = (0,)
    values: dict[str, Value] = {}


def read_pipeline(path: Path, assignments: Iterable[str] = ()) -> Pipeline:
    table = read_toml(path)
    if "extends" in table:
        table = merged(read_toml(path.parent / str(table.pop("extends"))), table)
    try:
        pipeline = msgspec.convert(table, Pipeline)
    except msgspec.ValidationError as error:
        raise TollError(f"{path}: {error}") from error
    if pipeline.report not in pipeline.steps:
        raise TollError(f"{path}: `report` names '{pipeline.report}', which is not a step")
    if len(set(pipeline.seeds)) < len(pipeline.seeds):
        raise TollError(f"{path}: a seed is listed twice")

    chosen = dict(assignment.partition("=")[::2] for assignment in assignments)
    for name in [*chosen, *(name for variant in pipeline.variants.values() for name in variant)]:
        if name not in pipeline.values:
            hint = f". Did you mean '{nearest(name, pipeline.values)}'?" if pipeline.values else ""
            raise TollError(f"{path} has no value '{name}'{hint}")
    for name, text in chosen.items():
        pipeline.values[name] = text.split() if isinstance(pipeline.values[name], list) else text
    return pipeline


def merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    tables = {
        name
        for name in base.keys() & own.keys()
        if isinstance(base[name], dict) and isinstance(own[name], dict)
    }
    return base | own | {name: base[name] | own[name] for name in tables}
