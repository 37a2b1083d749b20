import json
import shutil
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import torch
from msgspec import structs
from rich.console import Console
from safetensors.torch import load_file, save_file

import toll_model
from tests.data.commands import shared
from tests.data.scans import ply, write
from toll_data import TollError, read_scan
from toll_model.finetuning.evaluation import load_classifier
from toll_model.graphs.topology import batched_graph
from toll_model.graphs.view import open_view
from toll_model.reports.scene_graph import graph_listing


def loaded(path="graph.json"):
    return nx.node_link_graph(json.loads(Path(path).read_text()), edges="edges")


def as_ply(vertices, scan):
    return write(Path("room.ply"), ply(vertices, instance=scan.instance))


def test_one_group_gets_the_classifiers_own_scores(model, scan):
    graph = model.predict(replace(scan, names=dict(list(scan.names.items())[:9])), reach=100)
    objects, pairs = graph.room.objects, graph.room.pairs
    view = open_view(batched_graph(pairs, np.array([9]), np.array([72])), objects.descriptor)
    with torch.no_grad():
        points = torch.from_numpy(objects.points[:, : model.config.encoder.points])
        logits = load_classifier(model.run).classify(points, view)
    np.testing.assert_allclose(graph.class_scores, logits.objects.softmax(1), atol=1e-5)
    np.testing.assert_allclose(graph.predicate_scores, logits.predicates.sigmoid(), atol=1e-5)


def test_outputs_are_averaged_over_groups_into_their_own_rows(model, scan):
    room = model.predict(scan).room
    numbers = torch.arange(len(room.objects), dtype=torch.float32)[:, None]
    nodes, edges = room.merged(lambda x, view: (x, torch.cat([x[view.source], x[view.target]], 1)), numbers)
    assert len(room.groups) > 1
    assert nodes.tolist() == numbers.tolist() and edges.tolist() == room.pairs.tolist()


def test_json_and_graphml_hold_the_same_graph(toll, finetuned, rooms, scan):
    for out in ("graph.json", "graph.graphml"):
        result = toll(
            "predict", finetuned, rooms / "scannet/scans/scene0000_00", "--threshold", 0.05, "--out", out
        )
        assert "(synthetic)" in result.stdout
    graph, other = loaded(), nx.read_graphml("graph.graphml", node_type=int)
    assert list(graph) == list(other) == sorted(scan.names)
    relations = [
        sorted((s, o, e["predicate"], e["score"]) for s, o, e in g.edges(data=True)) for g in (graph, other)
    ]
    assert relations[0] == relations[1] and min(score for *_, score in relations[0]) >= 0.05
    matrix = np.array(graph.graph["frame"]["scan_to_graph"])
    for number, node in graph.nodes.items():
        points = scan.vertices[scan.instance == number] @ matrix[:3, :3].T + matrix[:3, 3]
        np.testing.assert_allclose(node["box"]["size"], np.ptp(points, axis=0), atol=0.1)
        assert json.loads(other.nodes[number]["box.center"]) == node["box"]["center"]


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda v: v + np.array([100, -100, 100]), {}),
        (lambda v: 1000 * v[:, [0, 2, 1]] * [1, 1, -1], {"up": "y", "unit": "mm"}),
        (lambda v: v[:, [1, 0, 2]] * [-1, 1, 1], {"heading": 90}),
    ],
)
def test_the_files_frame_changes_no_score(model, scan, change, options):
    before = model.predict(read_scan(as_ply(scan.vertices, scan)))
    after = model.predict(read_scan(as_ply(change(scan.vertices), scan), **options))
    np.testing.assert_array_equal(after.room.pairs, before.room.pairs)
    np.testing.assert_allclose(after.class_scores, before.class_scores, atol=1e-3)
    np.testing.assert_allclose(after.predicate_scores, before.predicate_scores, atol=1e-3)
    assert options.items() <= after.to_networkx().graph["frame"].items()


def test_one_point_objects_get_finite_scores(model, scan):
    graph = model.predict(
        replace(scan, vertices=np.eye(3), instance=np.arange(3), names=dict.fromkeys(range(3), ""))
    )
    assert np.isfinite(graph.class_scores).all() and np.isfinite(graph.predicate_scores).all()
    assert any("--up" in remark for remark in graph.remarks())


def test_names_stay_text(model, scan):
    graph, name = model.predict(scan), "[bold]<b>&\x1b[2J"
    graph = replace(graph, facts=structs.replace(graph.facts, classes=[name] * len(graph.facts.classes)))
    graph.save("graph.json")
    graph.save("graph.graphml")
    with (console := Console(width=200)).capture() as printed:
        console.print(graph_listing(graph.to_networkx()))
    assert loaded().nodes[0]["label"] == name
    assert nx.read_graphml("graph.graphml").nodes["0"]["label"] == r"[bold]<b>&\x1b[2J"
    assert r"[bold]<b>&\x1b[2J 0" in printed.get()


def test_mistakes_get_one_line_and_write_nothing(toll, finetuned, pretrained, scan):
    good, bare = as_ply(scan.vertices, scan), write(Path("bare.ply"), ply(scan.vertices))
    single = write(Path("ids.txt"), "7\n" * len(scan.vertices))
    for words, cause in [
        ((pretrained, good), "needs one of `finetune`"),
        ((bare, good), "neither a run's folder nor written by `export`"),
        ((finetuned, bare), "--instances"),
        ((finetuned, "gone.ply"), "no such file"),
        ((finetuned, good, "--unit", "mm"), "--unit"),
        ((finetuned, good, "--heading", "nan"), "heading"),
        ((finetuned, good, "--instances", single), "two objects or more"),
    ]:
        result = toll("predict", *words)
        [line] = result.stderr.splitlines()
        assert result.exit_code == 1 and cause in line and not Path("graph.json").exists()


def test_an_input_is_never_overwritten(toll, finetuned, rooms):
    folder = shutil.copytree(rooms / "scannet/scans/scene0000_00", Path("scan"))
    for path in (
        folder / "scene0000_00.aggregation.json",
        folder / "scene0000_00.txt",
        finetuned / "run.json",
    ):
        before = path.read_bytes()
        assert toll("predict", finetuned, folder, "--out", path).exit_code
        assert path.read_bytes() == before


def test_an_export_predicts_as_its_run_does(toll, finetuned, model, scan):
    assert toll("export", finetuned, "model.safetensors").exit_code == 0
    exported = toll_model.load("model.safetensors")
    assert exported.config == model.config and not exported.run.facts.training_rooms
    np.testing.assert_array_equal(
        exported.predict(scan).predicate_scores, model.predict(scan).predicate_scores
    )


def test_a_pretrained_export_is_its_backbone_and_embeds(toll, pretrained, scan):
    toll("export", pretrained, "model.safetensors")
    tensors = load_file("model.safetensors")
    assert {name.split(".")[0] for name in tensors} == {"backbone"}
    graph, of_run = (toll_model.load(path).embed(scan) for path in ("model.safetensors", pretrained))
    assert graph.ndata["instance"].tolist() == sorted(scan.names)
    assert graph.edata["feature"].equal(of_run.edata["feature"])
    save_file(tensors, "foreign.safetensors")
    with pytest.raises(TollError, match="nor written by `export`"):
        toll_model.load("foreign.safetensors")


@pytest.mark.parametrize(("path", "objects"), [("own-scan/room.ply", 22), ("scannet/scans/scene0000_00", 67)])
def test_real_scans(toll, finetuned, path, objects):
    assert "knows only synthetic rooms" in toll("predict", finetuned, shared(f"real/{path}")).stderr
    assert len(loaded()) == objects
