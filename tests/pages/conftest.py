import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.data.commands import build_3dssg
from tests.pages.names import MARKUP

FLAGS = ["--enable-unsafe-swiftshader"]  # WebGL without a GPU
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which(os.environ.get("TOLL_CHROMIUM", "chromium"))):
        pytest.skip("no chromium on the PATH; TOLL_CHROMIUM may name another build")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser):
    """Opens a page of synthetic rooms. Any error, request or markup from a name fails the test."""
    page, faults = browser.new_page(viewport={"width": 1100, "height": 600}, offline=True), []
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def visit(path):
        assert path.stat().st_size < 15e6
        page.goto(path.as_uri())
        expect(page.locator("header")).to_contain_text("Synthetic rooms")
        return page

    yield visit
    assert page.locator("img, svg a").count() == 0
    page.close()
    assert not faults


@pytest.fixture(scope="session")
def odd_rooms(rooms, tmp_path_factory):
    """3RScan rooms in which walls and a predicate have markup for names."""
    root = shutil.copytree(rooms / "3rscan", tmp_path_factory.mktemp("odd") / "3rscan")
    for path in [*root.glob("3DSSG_subset/*"), *root.glob("*/semseg.v2.json")]:
        path.write_text(path.read_text().replace("wall", MARKUP).replace("attached to", MARKUP))
    return root


@pytest.fixture(scope="session")
def odd_shards(odd_rooms):
    build_3dssg(odd_rooms, "--points", 32, "--out", odd_rooms.parent / "data")
    return odd_rooms.parent / "data"


@pytest.fixture(scope="session")
def odd_run(toll, odd_shards):
    out = odd_shards.parent / "<b>run&amp;"
    assert toll("finetune", "--preset", "tiny", "--shards", odd_shards, "--out", out).exit_code == 0
    return out
