from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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
