import json
from collections import Counter
from pathlib import Path

import pytest

from tests.data.commands import SMALL, build, build_3dssg, rows, run, scenes
from tests.data.scans import room, write, write_scannet, write_scannetpp
from toll_data.shards import find_shards, shard_info
from toll_data.workspace import read_workspace

WORKSPACE = Path("workspace.toml")


def test_the_shipped_workspace_names_the_packages_and_the_sample():
    checkout = Path(__file__).resolve().parents[2]
    workspace = read_workspace(checkout / WORKSPACE)
    assert set(workspace.packages) == {path.parent for path in checkout.glob("packages/*/pyproject.toml")}
    assert workspace.sample is not None


def test_the_sample_is_written_on_demand_and_gives_way_to_real_scans(root):
    write(WORKSPACE, "[sample]\nrooms = 2")
    assert "Synthetic" in build()
    assert all(shard_info(shard).synthetic for shard in find_shards(["data"]))
    assert "up to date" in build()
    assert "already" in run("synth", "data/sample", "--rooms", 2)
    assert "Synthetic" in build_3dssg("data/sample/3rscan")
    assert set(json.loads(run("inspect", "data/3dssg", "--json"))["splits"]) == {"train", "validation"}

    write_scannet(root, "scene0042_00")
    write(WORKSPACE, '[sample]\nrooms = 2\n[sources.scannet]\npath = "download"')
    assert "Synthetic" not in build()
    assert scenes() == {"scene0042_00"}


def test_each_source_has_its_own_settings_and_paths_start_at_the_file(root, monkeypatch):
    write_scannet(root / "a", scan=room(30))
    write_scannetpp(root / "b", scan=room(30))
    text = """shards = "out"
    [sources.a]
    path = "download/a"
    min_points = 24
    [sources.b]
    path = "$SCANS/b"
    min_points = 3
    max_subgraphs = 2
    """
    write(WORKSPACE, "\ufeff" + text.replace("\n", "\r\n"))
    monkeypatch.setenv("SCANS", str(root))
    monkeypatch.chdir(root / "a")
    run("build", *SMALL)
    counts = Counter(row.source for row in rows(root.parent / "out"))
    assert counts["scannet"] > counts["scannetpp"] == 2
    assert "fewer than two objects" in run("build", *SMALL, "--min-points", 25, fails=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[sample]\nrooms = 2\n[sources.a]\npath = "gone"', "gone: no such folder"),
        ('[sources.a]\npath = "a"\nminpoints = 3', "unknown field `minpoints`"),
        ("[sources.a]\npath = 3", "a path in quotes"),
        ("[sources.a\n", "line 1"),
        ("", "nothing to build"),
    ],
)
def test_a_mistake_is_named_and_never_falls_back_to_the_sample(root, text, message):
    write(WORKSPACE, text)
    assert message in build(fails=True)
    assert not Path("data").exists()
