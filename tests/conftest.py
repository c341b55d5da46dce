import hashlib
import os
import re
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tools")

from program_cache import ProgramCache  # noqa: E402
from tools import ASCEND_C, BUILD, ROOT, Workspace  # noqa: E402


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """Shared by all workers, and by all stages of scripts/test."""
    if "NPUSAN_TEST_FOLDER" in os.environ:
        return Path(os.environ["NPUSAN_TEST_FOLDER"])
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def program_cache(run_folder):
    Workspace.cache = ProgramCache(run_folder / "programs", filter(None, [ROOT, BUILD, ASCEND_C]))


@pytest.fixture
def tmp_path(request, run_folder):
    """A test has the same folder in each stage, since the programs that it built hold that path."""
    name = re.sub(r"\W", "_", request.node.name)[:30]
    folder = run_folder / f"{name}-{hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:8]}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    return folder


@pytest.fixture
def work(request, tmp_path, run_folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(run_folder / "cache"))
    workspace = Workspace(tmp_path)
    if request.path.is_relative_to(ROOT / "tests/driver"):
        workspace.cache = None  # these look at what the compiler does
    return workspace
