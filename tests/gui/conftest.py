import threading

import psutil
import pytest
from driver import Driver


@pytest.fixture
def app(qtbot, qtlog, tmp_path, monkeypatch):
    """An empty window. The test fails on an exception in a slot, a Qt warning, or a leftover thread or child."""
    monkeypatch.chdir(tmp_path)
    threads, children = set(threading.enumerate()), set(psutil.Process().children())
    driver = Driver()
    yield driver
    driver.close()
    assert set(threading.enumerate()) <= threads
    assert set(psutil.Process().children()) <= children


@pytest.fixture
def ant(app, benchmark_folder):
    return app.open(benchmark_folder.data / "ant", benchmark_folder.results)


@pytest.fixture
def whole(app, benchmark_folder):
    return app.open(benchmark_folder.data, benchmark_folder.results)
