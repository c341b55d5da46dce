"""Projects that know nothing of npusan, built through a toolkit by their own commands."""

import os
import shutil
from pathlib import Path

import pytest
from tools import BUILD, call, lines_of, must

PROJECTS = Path(__file__).parent / "projects"
RACING_LINES = {("scale_tile.h", number)
                for number, line in enumerate((PROJECTS / "scale_tile.h").read_text().splitlines(), 1)
                if line.endswith("// races")}


@pytest.fixture
def projects(work, monkeypatch):
    """A copy of the projects, in the environment that set_env.sh leaves."""
    home = work.folder / "my cann-9.1.0"
    must(BUILD / "bin/npusan", "toolkit", home)
    for item in must("bash", "-c", '. "$0/set_env.sh" && env -0', home).split("\0")[:-1]:
        monkeypatch.setenv(*item.split("=", 1))
    return Path(shutil.copytree(PROJECTS, work.folder / "my projects"))


def assert_finds_the_race(result, kernel_file):
    sites = result.only("race")["sites"]
    assert {lines_of(site)[0] for site in sites} == RACING_LINES
    assert [lines_of(site)[1][0] for site in sites] == [kernel_file] * 2


def test_stripped_kernels_under_googletest(work, projects):
    must("make", "-C", projects / "by_hand")
    program = projects / "by_hand/test"
    work.run(program, arguments=["--gtest_filter=*.Careful"]).assert_clean()
    assert_finds_the_race(work.run(program, arguments=["--gtest_filter=*.Careless"]), "kernels.cpp")


@pytest.mark.parametrize("generator, mode", [("Unix Makefiles", "npu"), ("Ninja", "sim")])
def test_older_ascendc_library(work, projects, monkeypatch, generator, mode):
    build, out = work.folder / "my build", work.folder / "out"
    must("cmake", "-S", projects / "older", "-B", build, "-G", generator, "-DSOC_VERSION=aSCEND910b4",
         f"-DRUN_MODE={mode}", f"-DCMAKE_INSTALL_PREFIX={out}", "-DCMAKE_BUILD_TYPE=Release")
    must("cmake", "--build", build)
    must("cmake", "--install", build)
    for name in ("lib/libwith_workspace.a", "include/plain/aclrtlaunch_scale.h"):
        assert (out / name).exists()
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{out}/lib:{os.environ['LD_LIBRARY_PATH']}")
    right = work.run(out / "bin/demo", arguments=["careful", out / "fatbin/binary/binary.o"])
    right.assert_clean()
    assert right.stdout.split() == ["2", "4", "6", "8", "4", "514", "5", "4", "9"]
    assert_finds_the_race(work.run(out / "bin/demo", arguments=["careless"]), "plain.cpp")

    assert "Building" not in must("cmake", "--build", build)
    (projects / "tiling.h").touch()
    again = must("cmake", "--build", build, "--target", "plain")
    assert "kernels of plain.cpp" in again and "guarded.cpp" not in again


def test_newer_ascendc_library(work, projects):
    build = work.folder / "my build #2"
    must("cmake", "-S", projects / "newer", "-B", build, "-G", "Ninja")
    # Asked for alone, the header's user must still wait for it.
    must("ninja", "-C", build, "CMakeFiles/demo.dir/main.cpp.o")
    must("ninja", "-C", build)
    right = work.run(build / "demo", arguments=["careful", build / "binary.o"])
    right.assert_clean()
    assert right.stdout.split() == ["6", "18"]
    assert_finds_the_race(work.run(build / "demo", arguments=["careless"]), "kernels.cpp")


def test_settings_without_a_model_are_named(work, projects):
    for project, settings, cause in [
        ("older", [], "SOC_VERSION is not set"),
        ("older", ["-DSOC_VERSION=Ascend310B1"], "SOC_VERSION is 'Ascend310B1'"),
        ("older", ["-DSOC_VERSION=Ascend910B1", "-DRUN_MODE=cpu"], "RUN_MODE is 'cpu'"),
        ("newer", ["-DCMAKE_ASC_RUN_MODE=cpu"], "CMAKE_ASC_RUN_MODE is 'cpu'"),
    ]:
        done = call("cmake", "-S", projects / project, "-B", work.folder / project, *settings)
        assert done.returncode != 0 and cause in done.stderr
