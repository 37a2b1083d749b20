"""3DSSG_subset: the relationships among groups of up to nine objects of 3RScan's scans."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import msgspec

from toll_data.errors import TollError
from toll_data.files import read_json, read_lines
from toll_data.shards.header import Split

SPLITS: tuple[Split, ...] = get_args(Split)
NO_RELATION = "none"
MAX_SAMPLE_OBJECTS = 500  # every ordered pair of them becomes an edge


class _Entry(msgspec.Struct):
    scan: str
    objects: dict[int, str]
    relationships: list[tuple[int, int, int, str]]  # subject, object, predicate's line, predicate


class _File(msgspec.Struct):
    scans: list[_Entry]


@dataclass(frozen=True)
class Sample:
    scan: str
    objects: dict[int, str]  # class names by instance id, in the file's order
    relations: list[tuple[int, int, int]]  # subject's id, object's id, predicate column


@dataclass(frozen=True)
class Annotations:
    classes: list[str]
    predicates: list[str]  # without `none`
    samples: dict[Split, list[Sample]]
    seen_triplets: list[tuple[int, int, int]]  # (class, predicate, class) of the whole training file
    notes: dict[Split, Counter[str]]


def read_annotations(folder: Path) -> Annotations:
    if not folder.is_dir():
        raise TollError(f"{folder}: no such folder; name the 3DSSG_subset folder with --subset")
    entries = {split: _read_entries(folder / f"relationships_{split}.json") for split in SPLITS}
    classes = _read_vocabulary(folder / "classes.txt")
    lines = _read_vocabulary(folder / "relationships.txt")
    predicates = [name for name in lines if name != NO_RELATION]

    samples: dict[Split, list[Sample]] = {}
    notes: dict[Split, Counter[str]] = {split: Counter() for split in SPLITS}
    for split, own in entries.items():
        rows = [row for entry in own for row in entry.relationships]
        _extend(classes, (name for e in own for name in e.objects.values()), "classes.txt", notes[split])
        _extend(
            predicates, (row[3] for row in rows if row[3] != NO_RELATION), "relationships.txt", notes[split]
        )
        misnumbered = sum(lines[number : number + 1] != [name] for _, _, number, name in rows)
        notes[split]["relationships whose number and name disagree, taken by name"] = misnumbered
        samples[split] = [_to_sample(entry, predicates, notes[split]) for entry in own]
    seen = _triplets(samples["train"], classes)
    listed = {split: _listed(samples[split], folder / f"{split}_scans.txt", notes[split]) for split in SPLITS}
    return Annotations(classes, predicates, listed, seen, notes)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().lower()


def _read_entries(path: Path) -> list[_Entry]:
    entries = read_json(path, _File).scans
    for entry in entries:
        if len(entry.objects) > MAX_SAMPLE_OBJECTS:
            raise TollError(f"{path}: a sample of {entry.scan} has over {MAX_SAMPLE_OBJECTS} objects")
        entry.objects = {number: _plain(name) for number, name in entry.objects.items()}
        entry.relationships = [(s, o, line, _plain(name)) for s, o, line, name in entry.relationships]
    return entries


def _read_vocabulary(path: Path) -> list[str]:
    names = [_plain(line) for line in read_lines(path)]
    if not names:
        raise TollError(f"{path}: lists no names")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise TollError(f"{path}: {repeated[0]!r} is listed twice, so its number is ambiguous")
    return names


def _extend(vocabulary: list[str], used: Iterable[str], file: str, notes: Counter[str]) -> None:
    """Keep what a list misspells or lacks, at its end, where no other name's number changes."""
    counts = Counter(used)
    for name in sorted(counts.keys() - set(vocabulary)):
        vocabulary.append(name)
        notes[f"uses of {name!r}, which {file} lacks, so it was added"] = counts[name]


def _to_sample(entry: _Entry, predicates: list[str], notes: Counter[str]) -> Sample:
    relations = []
    for subject, target, _, name in entry.relationships:
        if subject not in entry.objects or target not in entry.objects:
            notes["relationships dropped for naming an object that their sample lacks"] += 1
        elif name != NO_RELATION:
            relations.append((subject, target, predicates.index(name)))
    return Sample(entry.scan, entry.objects, relations)


def _triplets(samples: list[Sample], classes: list[str]) -> list[tuple[int, int, int]]:
    number = {name: index for index, name in enumerate(classes)}
    return sorted(
        {(number[x.objects[s]], p, number[x.objects[o]]) for x in samples for s, o, p in x.relations}
    )


def _listed(samples: list[Sample], scan_list: Path, notes: Counter[str]) -> list[Sample]:
    if not scan_list.exists():
        return samples
    scans = set(read_lines(scan_list))
    kept = [sample for sample in samples if sample.scan in scans]
    notes[f"samples left out because {scan_list.name} lacks their scan"] = len(samples) - len(kept)
    return kept
