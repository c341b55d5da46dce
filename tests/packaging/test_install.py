"""npusan as users get it: from the Debian package or from source, and through CMake."""

import json
import re
import shutil
from pathlib import Path

import pytest
from tools import BUILD, FIXTURE_LIBRARY, ROOT, call, must

HERE = Path(__file__).parent


def build_project(name, prefix, folder, generator, *settings):
    source, build = folder / "my project", folder / "my project/out"
    shutil.copytree(HERE / name, source)
    for copy in ("add.asc", "add.cpp"):
        shutil.copy(ROOT / "examples/double_buffered_add.asc", source / copy)
    must("cmake", "-S", source, "-B", build, "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}", *settings)
    must("cmake", "--build", build)
    return build


def check_installation(prefix, folder, generator, former_build):
    # Nothing may lead back to where it was built.
    for path in prefix.rglob("*"):
        if path.is_file():
            assert str(former_build).encode() not in path.read_bytes(), path
    build = build_project("npusan_project", prefix, folder, generator)
    assert str(prefix / "lib") in must("ldd", build / "right")
    outcomes = re.findall(r"Test +#\d: (\w+) \.+ *\**(\w+)", call("ctest", cwd=build).stdout)
    assert outcomes == [("right", "Passed"), ("racy", "Failed")]
    assert json.loads((build / "racy.sarif").read_text())["runs"][0]["results"][0]["ruleId"] == "race"
    whole = call(prefix / "bin/npusan", "run", "--", "ctest", cwd=build)
    assert whole.returncode == 1 and "of 2 kernel runs" in whole.stderr
    must(prefix / "bin/npusan", "toolkit", folder / "toolkit")
    script = ". toolkit/set_env.sh && bisheng 'my project/add.asc' -lascendcl -o add && npusan run -- ./add"
    assert must("bash", "-c", script, cwd=folder) == "all sums are right\n"


def test_debian_package(package, tmp_path):
    depends = {item.split()[0] for item in must("dpkg-deb", "--field", package.file, "Depends").split(",")}
    assert {"clang-19", "libclang-rt-19-dev", "libclang-cpp19", "libllvm19", "libfmt9", "libcsv3"} <= depends
    assert (package.prefix / "share/bash-completion/completions/npusan").exists()
    check_installation(package.prefix, tmp_path, "Unix Makefiles", BUILD)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_build_from_git_url(tmp_path):
    """ccache has the objects from this checkout's build, so only what is not committed is compiled again."""
    clone = tmp_path / "clone"
    must("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    must(clone / "scripts/setup")
    must("cmake", "--install", clone / "build", "--prefix", tmp_path / "first")
    shutil.rmtree(clone)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    check_installation(prefix, tmp_path, "Ninja", clone)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_vendor_project_builds_unmodified_and_follows_its_headers(work, generator):
    library = shutil.copytree(FIXTURE_LIBRARY, work.folder / "it's $HOME `false`")
    build = build_project("asc_project", BUILD, work.folder, generator, f"-DNPUSAN_ASCEND_C={library}")
    for program in ("demo_shared", "demo_static"):
        work.run(build / program).assert_clean()
    assert "Building" not in must("cmake", "--build", build)
    for header, cores in [("cube_side.h", {"aic0"}), ("vector_side.h", {"aic0", "aiv0"})]:
        path = build.parent / header
        path.write_text(path.read_text().replace("0", "16"))
        must("cmake", "--build", build, "--target", "demo_static")
        assert {finding["sites"][0]["core"] for finding in work.run(build / "demo_static").findings} == cores
