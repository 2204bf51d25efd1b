from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """Real answers, which the project may not contain."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data in ../shared are not on this machine")
    return folder
