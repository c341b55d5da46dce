import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from tools import BUILD, Result, call, made_once, must

collect_ignore = ["projects"]

# scripts/setup makes the second.
PYTHON = Path(os.environ.get("NPUSAN_TEST_PYTHON") or Path.home() / ".cache/npusan-tests/pytorch/bin/python")


class Project:
    """An extension, with an installed npusan, a toolkit and a virtual environment beside it."""

    def __init__(self, root):
        self.root = root
        self.folder = root / "prøject"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(root), "OMP_NUM_THREADS": "1"}

    def install(self):
        shutil.copytree(Path(__file__).parent / "projects/doubler", self.folder)
        must("cmake", "--install", BUILD, "--prefix", self.root / "npusan")
        must(self.root / "npusan/bin/npusan", "toolkit", self.root / "cann", env=self.environment)
        must(PYTHON, "-m", "venv", "--system-site-packages", "--without-pip", self.root / "venv")
        done = self.shell("python -m pip install --no-index --no-build-isolation -e .")
        assert done.returncode == 0, done.stdout + done.stderr

    def shell(self, script):
        return call("bash", "-c", f". ../venv/bin/activate && . ../cann/set_env.sh && {script}",
                    cwd=self.folder, env=self.environment, timeout=1200)

    def run(self, out, command, options="", first="true"):
        done = self.shell(f"{first} && npusan run --report json:{out}/report.json {options} -- {command}")
        report = json.loads((out / "report.json").read_text())
        return Result(done.returncode, report, done.stdout, done.stderr)

    def pytest(self, out, arguments, options=""):
        """The run, and for each test the text of its failure or None."""
        result = self.run(out, f"python -m pytest -p no:cacheprovider --junitxml={out}/tests.xml {arguments}",
                          options)
        cases = list(ElementTree.parse(out / "tests.xml").iter("testcase"))
        assert cases and all(case.find("error") is None for case in cases), result.stdout
        return result, {case.get("name"): case.findtext("failure") for case in cases}


@pytest.fixture(scope="session")
def project(run_folder):
    if not PYTHON.exists():
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"there is no Python with PyTorch at {PYTHON}")
    return Project(made_once(run_folder / "pytorch", lambda root: Project(root).install()))
