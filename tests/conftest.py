import pytest

pytest.register_assert_rewrite("tools")

from tools import Workspace  # noqa: E402


@pytest.fixture
def work(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    return Workspace(tmp_path)
