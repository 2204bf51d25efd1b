import shutil
from itertools import count
from pathlib import Path

import pytest
from browsing import PHONE
from hypothesis import HealthCheck, settings
from odd_names import write_reports
from playwright.sync_api import sync_playwright

settings.register_profile(
    "gainbook",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("gainbook")


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """Outside data and other programs' results, which the project may not contain."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "reference").is_dir():
        pytest.skip("the outside data in ../shared are not on this machine")
    return folder


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """A folder with each command's report and files."""
    return write_reports(tmp_path_factory.mktemp("reports"))


# Chromium's own address bar, spare processes and emulated graphics card cost more than our pages.
UNUSED_FEATURES = [
    "InitialWebUI",
    "PreloadTopChromeWebUI",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    "WebUIReloadButton",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    # This list replaces Playwright's, so it repeats what matters of that.
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "Translate",
]
LEAN_CHROMIUM = [
    f"--disable-features={','.join(UNUSED_FEATURES)}",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--no-opt --no-maglev",  # no script runs long enough to repay optimizing
]


@pytest.fixture(scope="module")  # Playwright holds the event loop, which the notebooks need
def tab():
    """One tab for all the tests of a file, since a new one costs more than most of them."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=LEAN_CHROMIUM)
        yield browser.new_page(viewport=PHONE)


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a Report or a file, and later checks that it raised no error and fetched nothing."""
    page, faults, numbers = tab, [], count()
    listeners = {
        "console": lambda message: faults.append(message.text),
        "pageerror": lambda error: faults.append(error),
        "request": lambda x: x.is_navigation_request() or faults.append(x.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)

    def open_page(report, size=PHONE):
        # At an address of its own, a page inherits nothing that was typed in an earlier test.
        path = tmp_path / f"page{next(numbers)}.html"
        if isinstance(report, Path):
            shutil.copy(report, path)
        else:
            report.save(path)
        page.set_viewport_size(size)
        page.goto(path.resolve().as_uri())
        return page

    yield open_page
    page.emulate_media(media="null")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert not faults
