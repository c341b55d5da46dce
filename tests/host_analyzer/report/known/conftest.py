"""The programs of released/, and edits of them, built by this version."""

from pathlib import Path

import pytest
from tools import BUILD, Workspace, call

RELEASED = Path(__file__).with_name("released")


class Project(Workspace):
    def edit(self, name, changes):
        """Copies a source of released/, with each key of `changes` replaced."""
        text = (RELEASED / name).read_text()
        for old, new in changes.items():
            assert old in text
            text = text.replace(old, new)
        return self.write(name, text)

    def keep(self, program, *options):
        """Runs it, and keeps its dump and both kinds of file that cover its findings."""
        self.dump = self.folder / "run.npurec"
        self.baseline = self.folder / "run.json"
        self.suppressions = self.folder / "run.supp"
        self.program = program
        self.result = self.run(program, *options, "--dump", self.dump, "--report", f"json:{self.baseline}",
                               "--report", f"suppressions:{self.suppressions}")
        return self

    def option(self, kind):
        return f"--{kind}={getattr(self, kind)}"


@pytest.fixture(scope="session")
def released():
    """Files that version 0.1 wrote from the sources beside them, and that are never to be made again."""
    return RELEASED


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project"))


@pytest.fixture(scope="session")
def with_host(new_project):
    """Links kernels.asc with an edit of host.cpp, which g++ builds."""
    kernels = new_project()
    done = kernels.compile("--sanitizer", "-O1", "-c", kernels.edit("kernels.asc", {}), "-o", "kernels.o")
    assert done.returncode == 0, done.stderr

    def link(changes, *flags):
        project = new_project()
        done = call("g++", *flags, f"-I{BUILD}/include/npusan", project.edit("host.cpp", changes),
                    kernels.folder / "kernels.o", f"-L{BUILD}/lib", "-lnpusan_rt", f"-Wl,-rpath,{BUILD}/lib",
                    "-o", "program", cwd=project.folder)
        assert done.returncode == 0, done.stderr
        return project.keep(project.folder / "program", "--leak-check")
    return link


@pytest.fixture(scope="session", params=["-g0", "-g"])
def debug_flag(request):
    return request.param


@pytest.fixture(scope="session")
def rebuilt(with_host, debug_flag):
    return with_host({}, debug_flag)


@pytest.fixture(scope="session")
def edit_overruns(new_project):
    def build(changes, mapped=False):
        project = new_project()
        flags = [f"-ffile-prefix-map={project.folder}=/src"] if mapped else []
        return project.keep(project.build(project.edit("overruns.asc", changes), *flags))
    return build


@pytest.fixture(scope="session")
def overruns(edit_overruns):
    """Built as packagers do, with paths that name no file."""
    return edit_overruns({}, mapped=True)
