"""Real servers on free loopback ports, and a real browser. Every place and person is made up."""

import os
import shutil
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn

from afield import Recommender
from afield.web import server
from afield.web.access import Access
from afield.web.app import make_app
from afield.web.editions import Shelf

PATIENCE_SECONDS = 120
NO_BROWSER = "No Chromium. Put `chromium` on PATH, or run: .venv/bin/playwright install chromium"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="session")
def town_file(town, tmp_path_factory):
    path = tmp_path_factory.mktemp("served") / "town.afield"
    Recommender().fit(town).save(path)
    return path


@pytest.fixture(scope="session")
def town_model(town_file):
    return Recommender.load(town_file)


@pytest.fixture(scope="session")
def eateries(town_model):
    """Open, one-off places to eat, the most reviewed first."""
    places = map(town_model.details, range(len(town_model.data.catalog)))
    apt = (x for x in places if "Restaurants" in x["categories"] and x["branches"] == 1)
    return sorted((x for x in apt if not x["closed"]), key=lambda x: -x["reviews"])


@contextmanager
def _serving(path, access):
    running = uvicorn.Server(server.configured(make_app(Shelf(path), access)))
    with server.listening("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=running.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=PATIENCE_SECONDS, trust_env=False) as http:
                yield http
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def http(town_file):
    """A client of the town's server."""
    with _serving(town_file, Access()) as client:
        yield client


@pytest.fixture
def serve():
    """serve(path, **access) starts a server and gives its client."""
    with ExitStack() as stack:
        yield lambda path, **access: stack.enter_context(_serving(path, Access(**access)))


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        if not found and not Path(playwright.chromium.executable_path).exists():
            required = os.environ.get("AFIELD_REQUIRE_BROWSER") == "1"
            (pytest.fail if required else pytest.skip)(NO_BROWSER)
        yield playwright.chromium.launch(executable_path=found, args=QUIET)


@pytest.fixture
def visit(chromium):
    """visit(client, **context) opens the page. A script error or an outside request fails it."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_SECONDS * 250)
    faults, contexts = [], []

    def opened(http, path="/", **options):
        contexts.append(chromium.new_context(reduced_motion="reduce", **options))
        page, home = contexts[-1].new_page(), str(http.base_url)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: home in sent.url or faults.append(sent.url))
        page.goto(home + path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
