"""The examples in docstrings run in an empty folder, with the usual imports."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import gainbook as gb

plt.switch_backend("Agg")


@pytest.fixture(autouse=True)
def example_setting(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        request.node.dtest.globs.clear()  # so that an example runs as it would for a user
        doctest_namespace.update(gb=gb, np=np, pd=pd, Path=Path)
        request.addfinalizer(lambda: plt.close("all"))
