import shutil

from playwright.sync_api import expect

from tests.data.commands import run
from tests.pages.names import MARKUP


def drawn(page, scene):
    return page.evaluate("id => document.getElementById(id).data.map((trace) => trace.x)", scene)


def test_inspect(visit, odd_shards, tmp_path):
    run("inspect", odd_shards, "--html", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    expect(page.locator("tr", has_text="Subgraphs")).to_contain_text("7,392")
    expect(page.locator(".xtick", has_text=MARKUP)).to_have_count(2)
    before = drawn(page, "scene")
    page.get_by_label("Next subgraph").click()
    assert drawn(page, "scene") != before
    expect(page.locator("#edges tr")).not_to_have_count(0)


def test_recover(visit, toll, pretrained, shards, tmp_path):
    toll("recover", pretrained, "--shards", shards, "--steps", 4, "--html", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    expect(page.locator(".annotation-text", has_text="anchor")).to_have_count(2)
    truth, last = drawn(page, "truth"), drawn(page, "recovered")
    page.get_by_label("Denoising step").fill("0")
    expect(page.locator("#done")).to_have_text("1 of 4")
    assert drawn(page, "recovered") != last
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#done")).to_have_text("4 of 4")
    assert (drawn(page, "truth"), drawn(page, "recovered")) == (truth, last)
    page.locator("#example").select_option(index=1)
    assert drawn(page, "truth") != truth


def test_predict(visit, toll, odd_run, odd_rooms, tmp_path):
    scan = next(odd_rooms.glob("*/semseg.v2.json")).parent
    toll("predict", odd_run, scan, "--out", tmp_path / "graph.json", "--html", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    count = page.locator("#count")
    at_first = count.inner_text()
    page.get_by_label("Least score").fill("0.05")
    expect(count).not_to_have_text(at_first)
    with_directions = count.inner_text()
    page.get_by_label("Direction").click()
    expect(count).not_to_have_text(with_directions)
    page.get_by_label("Direction").click()

    label = page.locator(".annotation-text", has_text=MARKUP).last
    title = label.text_content()
    label.click(force=True)  # the box behind the text takes the click
    expect(page.locator("#heading")).to_have_text(title)
    relations = page.locator("#list tr").all_inner_texts()
    assert relations and all(title in relation for relation in relations)
    page.get_by_role("button", name="All objects").click()
    page.get_by_label("Label every object").check()
    expect(page.locator(".annotation-text")).to_have_count(page.locator("#list tr").count() - 1)


def test_cluster(visit, toll, odd_run, odd_shards, tmp_path):
    toll("cluster", odd_run, "--shards", odd_shards, "--html", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    for names in (".ytick", ".legendtext"):
        expect(page.locator(names, has_text=MARKUP)).to_have_count(2)
    ticks = page.locator(".chart").first.locator(".ytick")
    commonest = ticks.all_text_contents()
    page.get_by_label("All classes").check()
    expect(ticks).not_to_have_text(commonest)


def test_report(visit, toll, odd_run, odd_shards, finetuned, pretrained, tmp_path):
    assert MARKUP[:9] in toll("evaluate", odd_run, "--shards", odd_shards).stdout
    running = shutil.copytree(finetuned, tmp_path / "running", ignore=shutil.ignore_patterns("scores.json"))
    with (running / "metrics.jsonl").open("a") as log:
        log.write('{"step": 10')
    (other := tmp_path / "odd #1.html").write_text("<h1>Linked</h1>")
    toll("report", odd_run, running, pretrained, "--link", other, "--html", tmp_path / "in/page.html")
    page = visit(tmp_path / "in/page.html")
    expect(page.locator(".legendtext").first).to_have_text(odd_run.name)
    expect(page.locator(".xtick", has_text=MARKUP)).to_have_count(1)
    expect(page.get_by_text("To add running here")).to_be_visible()
    page.get_by_text("Every metric").click()
    expect(page.get_by_text("triplet/unseen/A@50")).to_be_visible()
    page.get_by_role("link", name="Odd #1").click()
    expect(page.locator("h1")).to_have_text("Linked")
