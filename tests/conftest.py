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


@pytest.fixture(scope="module")  # Playwright holds the event loop, which the notebooks need
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a Report or a file, and later checks that it raised no error and fetched nothing."""
    page, faults, numbers = browser.new_page(viewport=PHONE), [], count()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda x: x.is_navigation_request() or faults.append(x.url))

    def open_page(report, size=PHONE):
        path = report
        if not isinstance(report, Path):
            path = tmp_path / f"page{next(numbers)}.html"
            report.save(path)
        page.set_viewport_size(size)
        page.goto(path.resolve().as_uri())
        return page

    yield open_page
    page.close()
    assert not faults
