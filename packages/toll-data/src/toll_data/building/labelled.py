"""The plan of `toll-data build-3dssg`: a row for each 3DSSG sample, with every ordered pair as an edge."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toll_data.building.plan import Plan, Series, Task
from toll_data.building.report import Report, Skip
from toll_data.errors import TollError
from toll_data.objects import Objects, sample_objects
from toll_data.shards import ShardHeader, Subgraph
from toll_data.sources import RScan, existing_folder
from toll_data.sources.ssg import SPLITS, Sample, read_annotations
from toll_data.subgraphs import Component, ordered_pairs

INCONSISTENT_SCAN = "fa79392f-7766-2d5c-869a-f5d6cfb62fc6"


@dataclass(frozen=True, slots=True)
class LabelledTask(Task):
    scan: RScan
    samples: list[Sample]

    def subgraphs(self, header: ShardHeader, report: Report) -> list[Subgraph]:
        wanted = {number for sample in self.samples for number in sample.objects}
        scan = self.scan.read_unnamed()
        objects = sample_objects(scan, self.rng(header.seed), points=header.points, only=wanted)
        report.counts.objects_kept += len(objects)
        report.counts.objects_dropped += len(wanted) - len(objects)
        rows = (self._sample_row(sample, objects, len(header.predicates), report) for sample in self.samples)
        return [row for row in rows if row]

    def _sample_row(self, sample: Sample, objects: Objects, width: int, report: Report) -> Subgraph | None:
        ids = [number for number in sample.objects if number in objects.instance]
        node = {number: position for position, number in enumerate(ids)}
        relations = [(node[s], node[o], p) for s, o, p in sample.relations if s in node and o in node]
        notes = {
            "relationships dropped because an object has no vertex": len(sample.relations) - len(relations),
            "relationships of an object with itself dropped": sum(s == o for s, o, _ in relations),
            "samples dropped for having fewer than two objects": len(ids) < 2,
        }
        report.note(self.scan.scene, notes)
        if len(ids) < 2:
            return None
        truth = np.zeros((len(ids), len(ids), width), bool)
        for relation in relations:
            truth[relation] = True
        graph = Component(np.searchsorted(objects.instance, ids), ordered_pairs(len(ids)))
        return self.row(objects, graph, [sample.objects[number] for number in ids], truth[*graph.edges.T])


def plan_labelled(root: Path, subset: Path | None, *, points: int, seed: int) -> Plan:
    root = existing_folder(root)
    if not (scans := {scan.scene: scan for scan in RScan.find(root)}):
        raise TollError(f"{root}: no 3RScan scans in this folder")
    annotations = read_annotations(subset or root / "3DSSG_subset")
    report, series = Report(), []
    for split in SPLITS:
        report.note(f"relationships_{split}.json", annotations.notes[split])
        tasks = _tasks(annotations.samples[split], scans, report)
        header = ShardHeader(
            points=points,
            seed=seed,
            synthetic=any(task.scan.synthetic for task in tasks),
            split=split,
            classes=annotations.classes,
            predicates=annotations.predicates,
            seen_triplets=annotations.seen_triplets if split == "train" else [],
        )
        series.append(Series(split, header, tasks))
    train, validation = ({task.scan.room for task in one.tasks} for one in series)
    if shared := train & validation:
        raise TollError(f"room {min(shared)} has scans in both the training and the validation split")
    return Plan([root], series, report)


def _tasks(samples: list[Sample], scans: dict[str, RScan], report: Report) -> list[Task]:
    by_scene: dict[str, list[Sample]] = {}
    for sample in samples:
        by_scene.setdefault(sample.scan, []).append(sample)
    tasks: list[Task] = []
    for scene, own in sorted(by_scene.items()):
        if scene == INCONSISTENT_SCAN:
            report.skipped.append(Skip(scene, "left out of the benchmark, as its mesh and labels disagree"))
        elif scene not in scans:
            report.absent.append(scene)
        else:
            _require_alignment(scans[scene])
            tasks.append(LabelledTask(scans[scene], own))
    return tasks


def _require_alignment(scan: RScan) -> None:
    try:
        scan.alignment()
    except TollError as error:
        raise TollError(f"{error}; unaligned, its left and right would be wrong") from error
