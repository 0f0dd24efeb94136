"""A piece and a pair, opened from disk in Firefox and in WebKit."""

import json
import os
import shutil
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
import websocket
from selenium import webdriver

GIST = """JSON.stringify([
  [...document.querySelectorAll("h1, h2, td")].map((one) => one.textContent),
  [...document.querySelectorAll(".section")].map((one) => one.dataset.says),
  [".band", "svg[role]", "image"].map((kind) => document.querySelectorAll(kind).length),
])"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextmanager
def running(*command):
    """Gives the lines that a program prints."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **output) as process:
        try:
            yield map(str.strip, process.stdout)
        finally:
            process.terminate()


@pytest.fixture
def firefox(tmp_path):
    """Debian has no geckodriver, so this speaks WebDriver BiDi to the browser itself."""

    def ask(method, **params):
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        return json.loads(socket.recv())["result"]

    def evaluate(code):
        answer = ask("script.evaluate", expression=code, target=tab, awaitPromise=False)
        return answer["result"].get("value")

    options = "--headless", "--remote-debugging-port=0", "--profile", tmp_path
    with running(program("firefox", "firefox-esr"), *options) as lines:
        address = next(line for line in lines if "ws://" in line).split()[-1]
        socket = websocket.create_connection(f"{address}/session", 120, suppress_origin=True)
        with closing(socket):
            ask("session.new", capabilities={})
            tab = {"context": ask("browsingContext.create", type="tab")["context"]}
            yield (
                lambda url: ask("browsingContext.navigate", url=url, wait="complete", **tab),
                evaluate,
            )


@pytest.fixture
def webkit():
    driver = program("WebKitWebDriver")
    with running(program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp") as lines:
        environment = os.environ | {"DISPLAY": f":{next(filter(str.isdigit, lines))}"}
        service = webdriver.WebKitGTKService(driver, env=environment)
        with webdriver.WebKitGTK(service=service) as browser:
            yield browser.get, lambda code: browser.execute_script(f"return {code}")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning:selenium")
@pytest.mark.parametrize("name", ["firefox", "webkit"])
def test_they_show_what_chromium_does_and_start_to_play(name, mixed, visit, request):
    go, evaluate = request.getfixturevalue(name)
    for parts in (("piece", "steady"), ("pair", "steady", "uneven")):
        page = visit(mixed, *parts)
        go(page.url)
        for _ in range(300):
            if evaluate("document.title") == page.title():
                break
            time.sleep(0.1)
        assert json.loads(evaluate(GIST)) == json.loads(page.evaluate(GIST))
    evaluate('document.querySelector(".section").dispatchEvent(new MouseEvent("click"))')
    said = evaluate('document.querySelector(".player").textContent')
    assert said.startswith("1: steadysynthesised from its notesPause")
