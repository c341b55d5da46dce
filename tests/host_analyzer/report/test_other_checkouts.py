"""A path that a viewer opens is relative only if it is this repository's."""

import json
import shutil

import pytest
from tools import NPUSAN, Workspace, call, kernel_program

HEADER = "__aicore__ inline void poke() { *(__ubuf__ float*)(192 * 1024) = 1; }\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The program of `ours` has a fault in a header of `theirs`, and one of its own."""
    folder = tmp_path_factory.mktemp("checkouts")
    ours, theirs = Workspace(folder / "ours"), Workspace(folder / "theirs")
    for checkout in (ours, theirs):
        checkout.write(".git/HEAD", "")
        checkout.write("include/poke.h", HEADER)
    source = '#include "poke.h"\n' + kernel_program("poke();\ngm[5000] = 1;")
    ours.run(ours.build(source, f"-I{theirs.folder}/include"), "--dump", folder / "run.npurec",
             "--report", f"suppressions:{folder}/all.supp")
    shutil.copytree(ours.folder, folder / "clone")
    (folder / "elsewhere").mkdir()
    return folder


@pytest.mark.parametrize("cwd", ["ours", "clone", "elsewhere"])
def test_header_of_another_repository(folder, cwd):
    def render(format, *options):
        return call(NPUSAN, "check", "../run.npurec", "--report", format, *options, cwd=folder / cwd).stdout

    results = json.loads(render("sarif"))["runs"][0]["results"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"] for result in results] == [
        {"uri": (folder / "theirs/include/poke.h").as_uri()}, {"uri": "kernel.asc", "uriBaseId": "%SRCROOT%"}]
    assert f"file={folder}/theirs/include/poke.h," in render("github")
    assert "2 suppressed" in render("text", "--suppressions", folder / "all.supp")


def test_written_suppression_does_not_say_where_that_is(folder):
    assert " file=include/poke.h " in (folder / "all.supp").read_text()
