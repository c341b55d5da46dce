"""npusan as users get it: from the Debian package or from source, and through CMake."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from tools import BUILD, ROOT, call

HERE = Path(__file__).parent


def must(*command, **options):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_project(name, prefix, folder, generator):
    source, build = folder / "my project", folder / "my project/out"
    shutil.copytree(HERE / name, source)
    for copy in ("add.asc", "add.cpp"):
        shutil.copy(ROOT / "examples/double_buffered_add.asc", source / copy)
    must("cmake", "-S", source, "-B", build, "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}")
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


def test_debian_package(tmp_path):
    must("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob("npusan_*.deb")
    shutil.rmtree(tmp_path / "_CPack_Packages")
    depends = {item.split()[0] for item in must("dpkg-deb", "--field", package, "Depends").split(",")}
    assert {"clang-19", "libclang-rt-19-dev", "libclang-cpp19", "libllvm19", "libfmt9", "zlib1g"} <= depends
    must("dpkg-deb", "--extract", package, tmp_path / "root")
    assert (tmp_path / "root/usr/share/bash-completion/completions/npusan").exists()
    check_installation(tmp_path / "root/usr", tmp_path, "Unix Makefiles", BUILD)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_build_from_git_url(tmp_path):
    clone = tmp_path / "clone"
    must("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), clone)
    must(clone / "scripts/setup")
    must("cmake", "--install", clone / "build", "--prefix", tmp_path / "first")
    shutil.rmtree(clone)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    check_installation(prefix, tmp_path, "Ninja", clone)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_vendor_project_builds_unmodified_and_follows_its_headers(work, generator):
    build = build_project("asc_project", BUILD, work.folder, generator)
    for program in ("demo_shared", "demo_static"):
        work.run(build / program).assert_clean()
    assert "Building" not in must("cmake", "--build", build)
    for header, cores in [("cube_side.h", {"aic0"}), ("vector_side.h", {"aic0", "aiv0"})]:
        path = build.parent / header
        path.write_text(path.read_text().replace("0", "16"))
        must("cmake", "--build", build, "--target", "demo_static")
        assert {finding["sites"][0]["core"] for finding in work.run(build / "demo_static").findings} == cores
