import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


def _shared(name):
    if not (SHARED / name).is_dir():
        pytest.skip("needs the research data in ../shared/data, which is not part of the project")
    return SHARED / name


@pytest.fixture(scope="session")
def footage():
    return _shared("footage")


@pytest.fixture(scope="session")
def scores():
    return _shared("scores")
