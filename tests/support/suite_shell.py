"""A folder that holds a test suite's program as ./prog, and a shell in it that has npusan on its path."""

import json
import os
import shutil

import pytest
from tools import NPUSAN, ROOT, Workspace, call

SOURCE = ROOT / "tests/host_analyzer/run/suite.asc"
# Root is otherwise let into every folder.
UNPRIVILEGED = "setpriv --bounding-set=-dac_override,-dac_read_search" if os.geteuid() == 0 else ""


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {name: value for name, value in os.environ.items()
                            if name not in ("NPUSAN_OPTIONS", "GITHUB_STEP_SUMMARY")}
        self.environment["PATH"] = f"{NPUSAN.parent}:{os.environ['PATH']}"

    def __call__(self, script, status, says=""):
        done = call("bash", "-c", script, cwd=self.folder, env=self.environment, input="")
        assert done.returncode == status and says in done.stderr + done.stdout, done
        return done

    def __truediv__(self, name):
        return self.folder / name

    def report(self, name):
        return json.loads((self / name).read_text())

    def kinds(self, name):
        return [finding["kind"] for finding in self.report(name)["findings"]]

    def files(self):
        return {str(path.relative_to(self.folder)): path.read_bytes()
                for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    """The program and its source, dumps without and with an error, and a baseline of the first."""
    folder = tmp_path_factory.mktemp("suite")
    Workspace(folder).build(SOURCE, name="prog")
    shutil.copy(SOURCE, folder / "k.asc")
    Shell(folder)("npusan run --checksums --dump good.npurec --report json:b.json -- ./prog", 0)
    Shell(folder)("npusan run --checksums --dump bad.npurec -- ./prog bad", 1)
    (folder / "s").write_text("# ours\nstate-leak\n")
    return folder


@pytest.fixture
def sh(prepared, work):
    shutil.copytree(prepared, work.folder, dirs_exist_ok=True)
    return Shell(work.folder)
