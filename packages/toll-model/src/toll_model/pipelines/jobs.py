"""Turns a pipeline into jobs.

A job's folder is named after its words, its inputs and the code. Equal jobs are therefore run
once, whichever variant or pipeline needs them, and a stale result is never found.
"""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from toll_data.errors import TollError
from toll_data.shards import find_shards, shard_info
from toll_model.pipelines.definition import Pipeline, Value
from toll_model.training import fingerprints
from toll_model.training.manifest import CHECKPOINT, MANIFEST

PLACEHOLDER = re.compile(r"\{(\w+)\}")
PROGRAMS = ("toll-data", "toll-model")


@dataclass(frozen=True)
class Job:
    words: tuple[str, ...]
    needs: tuple["Job", ...]
    folder: Path

    @property
    def out(self) -> Path:
        return self.folder / "out"

    @property
    def result(self) -> Path:
        """What the command printed. It exists once the job has finished."""
        return self.folder / "result.json"

    def in_order(self) -> list["Job"]:
        return list(dict.fromkeys([*(job for need in self.needs for job in need.in_order()), self]))


@dataclass(frozen=True)
class Trial:
    variant: str
    seed: int
    job: Job


def trials_of(pipeline: Pipeline, root: Path) -> list[Trial]:
    code, contents = fingerprints.of_code(), cache(contents_of)

    def job_for(step: str, values: dict[str, Value], within: tuple[str, ...]) -> Job:
        needs: list[Job] = []

        def expand(word: str, within: tuple[str, ...]) -> list[str]:
            if (whole := PLACEHOLDER.fullmatch(word)) and isinstance(words := values.get(whole[1]), list):
                return [part for each in words for part in expand(each, deeper(within, whole[1]))]
            return [PLACEHOLDER.sub(lambda match: text_of(match[1], within), word)]

        def text_of(name: str, within: tuple[str, ...]) -> str:
            if name == "out":
                return "{out}"  # its place depends on all the other words
            if name in pipeline.steps:
                needs.append(job_for(name, values, deeper(within, name)))
                return str(needs[-1].out)
            if name not in values or isinstance(values[name], list):
                raise TollError(f"Step '{step}' has {{{name}}}, which is neither a step nor a single value")
            return expand(str(values[name]), deeper(within, name))[0]

        words = [part for word in words_of(step, pipeline.steps[step]) for part in expand(word, within)]
        outside = [word for word in words[2:] if str(root) not in word]  # other jobs count by name
        identity = [
            code,
            [word.replace(str(root), "") for word in words],
            [contents(word) for word in outside],
        ]
        folder = root / f"{words[1]}-{fingerprints.of_bytes([msgspec.json.encode(identity)])}"
        return Job(tuple(word.replace("{out}", str(folder / "out")) for word in words), tuple(needs), folder)

    return [
        Trial(
            name,
            seed,
            job_for(pipeline.report, pipeline.values | variant | {"seed": seed}, (pipeline.report,)),
        )
        for name, variant in pipeline.variants.items()
        for seed in pipeline.seeds
    ]


def deeper(within: tuple[str, ...], name: str) -> tuple[str, ...]:
    if name in within:
        raise TollError(f"'{name}' depends on itself: {' needs '.join([*within, name])}")
    return (*within, name)


def words_of(step: str, command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise TollError(f"Step '{step}': {error}") from error
    if len(words) < 2 or words[0] not in PROGRAMS or not re.fullmatch(r"[\w-]+", words[1]):
        raise TollError(f"Step '{step}' must be a command of {' or '.join(PROGRAMS)}")
    return words


def contents_of(word: str) -> str:
    """A fingerprint of the shards, file or folder that a word names, also as the value of KEY=VALUE."""
    if not (word := word.rpartition("=")[2] if re.match(r"[\w.-]+=", word) else word):
        return ""
    try:
        return " ".join(shard_info(path).fingerprint for path in find_shards([word]))
    except TollError:
        path = Path(word)
    if path.is_file():
        return fingerprints.of_bytes([path.read_bytes()])
    pattern = CHECKPOINT if (path / MANIFEST).exists() else "**/*"  # `evaluate` adds files to a run
    files = sorted(file for file in path.glob(pattern) if file.is_file())
    return fingerprints.of_bytes(
        ascii((file, file.stat().st_size, file.stat().st_mtime_ns)).encode() for file in files
    )
