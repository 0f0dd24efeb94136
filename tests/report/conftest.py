"""Reports of a real run, in headless Chromium."""

import shutil
from urllib.parse import quote

import pages
import pytest
from playwright.sync_api import expect, sync_playwright
from workspaces import Workspace

# Chromium would otherwise call home by itself.
FLAGS = "gpu", "quic", "background-networking", "component-update", "sync"


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    workspace = Workspace.bare(tmp_path_factory.mktemp("reported"))
    pages.add_odd(workspace)
    pages.add_mixed(workspace)
    swept = {"methods": ["alignment", "mapp", "structure", "signature"], "thresholds": [0.05, 0.3]}
    swept["methods"] += pages.OWN_METHODS
    for name, code in pages.OWN_METHODS.items():
        workspace.write(f"methods/{name}.py", code)
    workspace.configure(third={"n": 3})
    workspace.configure(genre={"folds": 2}, skip_unreadable=True, collections={pages.ODD: swept})
    workspace.snakemake("--cores", "1")
    return workspace


@pytest.fixture(scope="session")
def odd(reported):
    return reported / "results" / pages.ODD


@pytest.fixture(scope="session")
def mixed(reported):
    return reported / "results" / pages.MIXED


@pytest.fixture(scope="session")
def playwright():
    expect.set_options(timeout=30_000)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    flags = [f"--disable-{name}" for name in FLAGS]
    return playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def tab(browser):
    """Any script error, dialog or request beyond the disk fails the test."""
    page, unwanted = browser.new_page(), []
    page.on("pageerror", lambda error: unwanted.append(error))
    page.on("dialog", lambda dialog: unwanted.append(dialog))
    page.on("console", lambda said: "ERR_FILE_NOT_FOUND" in said.text or unwanted.append(said))
    page.on("request", lambda one: one.url.startswith(("file:", "data:")) or unwanted.append(one))
    yield page
    page.close()
    assert unwanted == []


@pytest.fixture
def visit(tab):
    """Opens the report in a results folder at an address."""

    def at(folder, *parts, width=1200):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.evaluate("document.querySelector('h1')?.remove()")
        address = "/".join(quote(part, safe="") for part in parts)
        tab.goto(f"{(folder / 'report.html').as_uri()}#/{address}")
        tab.wait_for_selector("h1")
        return tab

    return at
