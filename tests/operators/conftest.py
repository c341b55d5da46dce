import shutil
from pathlib import Path

import pytest
from miniature_operators import PROJECTS, miniature_toolkit


@pytest.fixture(scope="session")
def toolkit(run_folder):
    return miniature_toolkit(run_folder)


@pytest.fixture
def op(work, toolkit, monkeypatch):
    """Runs `npusan op` on a project of ours, or on any folder."""
    monkeypatch.setenv("ASCEND_HOME_PATH", str(toolkit))
    folders = {"row_scale": PROJECTS / "repository/norm/row_scale", "standalone": PROJECTS / "standalone",
               "unchecked": PROJECTS / "unchecked", "conventions": PROJECTS / "conventions"}
    return lambda folder, *options: work.npusan("op", folders.get(folder, folder), *options)


@pytest.fixture
def copy(work):
    """The standalone project, in a folder with an awkward name."""
    return Path(shutil.copytree(PROJECTS / "standalone", work.folder / "it's $a #\tcopy"))
