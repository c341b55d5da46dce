import pytest
from miniature_operators import miniature_toolkit


@pytest.fixture
def with_toolkit(run_folder, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(miniature_toolkit(run_folder)))
