"""What `npusan toolkit` lays out, and what it leaves alone."""

import os
import shutil

import pytest
from tools import BUILD, CC, ROOT, call, must

AWKWARD = "it's a \"cann\" $HOME `id` é!*"

HOST = """
#include <cstdio>
#include "acl/acl.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opdev/fp16_t.h"
#include "platform/platform_info.h"
#include "platform/soc_spec.h"
#include "rt.h"
#include "tiling/platform/chip.h"
#include "tiling/tiling_api.h"
#include "version/asc_devkit_version.h"
int main() {
  std::printf("%d %s %s", CHIP + SCALE + fromOpbase() + FROM_RUNTIME + ScaleTiling().rows,
              ASC_DEVKIT_VERSION_STR, aclrtGetSocName());
}
"""


def toolkit(folder, *options, home=None):
    environment = os.environ | ({"ASCEND_HOME_PATH": str(home)} if home else {})
    return call(BUILD / "bin/npusan", "toolkit", folder, *options, env=environment)


def made(folder, *options, home=None):
    done = toolkit(folder, *options, home=home)
    assert done.returncode == 0, done.stderr
    return done.stdout


def snapshot(folder):
    return {
        path.relative_to(folder): (os.readlink(path) if path.is_symlink() else path.read_bytes(),
                                   path.lstat().st_mtime_ns)
        for path in folder.rglob("*")
        if (path.is_symlink() or path.is_file()) and path.name != ".npusan-toolkit"
    }


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_set_env_finds_a_moved_folder_and_can_be_sourced_again(tmp_path, shell):
    made(tmp_path / "first")
    home = (tmp_path / "first").rename(tmp_path / f"{AWKWARD}\n")
    script = 'set -eu; . "$1/set_env.sh"; cd "$1/bin"; . ./setenv.bash; ccec --version >/dev/null; env -0'
    before = {"PATH": "/usr/bin:/bin", "PYTHONPATH": "/mine"}
    after = dict(item.split("=", 1) for item in must(shell, "-c", script, shell, home, env=before).split("\0")
                 if item)
    assert after.items() >= {
        "ASCEND_HOME_PATH": f"{home}", "ASCEND_TOOLKIT_HOME": f"{home}", "ASCEND_AICPU_PATH": f"{home}",
        "ASCEND_OPP_PATH": f"{home}/opp", "TOOLCHAIN_HOME": f"{home}/toolkit",
        "PATH": f"{home}/bin:{home}/tools/ccec_compiler/bin:/usr/bin:/bin",
        "LD_LIBRARY_PATH": f"{home}/lib64", "CMAKE_PREFIX_PATH": f"{home}/lib64/cmake",
        "PYTHONPATH": f"{home}/python/site-packages:/mine",
    }.items()


def test_set_env_says_when_npusan_has_gone(tmp_path):
    made(tmp_path)
    (tmp_path / "bin/npusan").unlink()
    (tmp_path / "bin/npusan").symlink_to("/gone/npusan")
    done = call("bash", "-c", ". ./set_env.sh", cwd=tmp_path)
    assert done.returncode == 1 and "no longer at /gone/npusan; run npusan toolkit" in done.stderr


def test_set_env_refuses_a_folder_that_was_moved_to_where_path_would_split_it(tmp_path):
    made(tmp_path / "first")
    done = call("bash", "-c", ". ./set_env.sh", cwd=(tmp_path / "first").rename(tmp_path / "a:b"))
    assert done.returncode == 1 and "has a colon" in done.stderr


def test_without_the_vendors_sources_it_says_so_and_serves_intrinsics(work):
    home = work.folder / "bare"
    said = made(home, home=work.folder / "nowhere")
    for name in ("asc-devkit", "opbase", "metadef", "runtime"):
        assert f"Clone https://gitcode.com/cann/{name} " in said
    assert "nowhere, which holds no Ascend C" in said
    assert [path for path in home.rglob("*") if not path.exists()] == []
    must(CC, "--ascendc", home, "-fsyntax-only", ROOT / "examples/double_buffered_add.asc")
    assert "LLD" in must(home / "compiler/ccec_compiler/bin/ld.lld", "--version")


def test_host_code_builds_from_sources_that_came_through_an_earlier_toolkit(work, checkouts):
    said = made(work.folder / "first", home=checkouts)
    assert f"from {checkouts.parent / 'opbase'}" in said and "metadef     is missing" in said
    shutil.rmtree(checkouts.parent)
    made(work.folder / "second", home=work.folder / "first")
    shutil.rmtree(work.folder / "first")
    home = (work.folder / "second").rename(work.folder / AWKWARD)
    assert [path for path in home.rglob("*") if not path.exists()] == []
    includes = [f"-I{home / name}" for name in ("include", "include/aclnn", "pkg_inc/runtime/runtime")]
    libraries = [f"-l{name}" for name in (ROOT / "toolkit/libraries.txt").read_text().split()]
    must("g++", work.write("host.cpp", HOST), *includes, f"-L{home}/tools/simulator/Ascend910B4/lib",
         *libraries, "-o", work.folder / "host")
    assert must(work.folder / "host", env={"LD_LIBRARY_PATH": f"{home}/lib64"}) == "4321 8.5.2 Ascend910B1"
    must(home / "bin/bisheng", "-E", work.write("kernel.asc", '#include "kernel_operator.h"\n'))


def test_ascend_c_is_the_library_under_each_of_its_names(work, checkouts):
    (checkouts / "impl/put.h").write_text("__aicore__ inline void put(__gm__ int* gm) { gm[1024] = 1; }\n")
    home = work.folder / "cann"
    made(home, home=checkouts)
    (work.folder / "latest").symlink_to(home)
    work.write("k.asc", """#include "acl/acl.h"
#include "put.h"
__global__ __vector__ void k(__gm__ int* gm) { put(gm); }
int main() {
  void* gm;
  aclrtSetDevice(0);
  aclrtMalloc(&gm, 64, ACL_MEM_MALLOC_HUGE_FIRST);
  k<<<1, nullptr, nullptr>>>(gm);
  aclrtSynchronizeDevice();
}""")
    must(home / "bin/bisheng", f"-I{work.folder}/latest/asc/impl", "k.asc", "-o", "k", cwd=work.folder)
    stack = work.run("./k").only("out-of-bounds")["sites"][0]["stack"]
    assert [(frame["function"], "library" in frame) for frame in stack[:2]] == [("put", True), ("k", False)]


def test_running_again_changes_only_what_its_sources_have_changed(tmp_path, checkouts):
    home = tmp_path / "cann"
    made(home, "--ascendc", checkouts)
    for name in ("notes.txt", "lib64/libmine.so", "opp/vendors/mine"):
        (home / name).write_text("the user's")
    before = snapshot(home)
    for source in (home, None):
        made(home, home=source)
        assert snapshot(home) == before

    (checkouts / "impl/scale.h").write_text("newer")
    (checkouts / "include/adv_api/scale/scale_tiling.h").unlink()
    made(home, home=checkouts)
    changed = {str(name) for name, _ in before.items() ^ snapshot(home).items()}
    assert changed == {"asc/impl/scale.h", "asc/include/adv_api/scale/scale_tiling.h"}


def test_a_checkout_may_turn_a_link_into_a_folder_and_back(tmp_path, checkouts):
    changing, home = checkouts / "impl/changing", tmp_path / "cann"
    for is_folder in (False, True, False):
        shutil.rmtree(changing, ignore_errors=True)
        changing.unlink(missing_ok=True)
        if is_folder:
            shutil.copytree(checkouts / "include/utils", changing)
        else:
            changing.symlink_to("scale.h")
        made(home, home=checkouts)
        assert (home / "asc/impl/changing").is_dir() == is_folder


@pytest.mark.skipif(call("unshare", "-rm", "true").returncode != 0, reason="it mounts a disk of its own")
@pytest.mark.parametrize("full, size", [("toolkit", "1m"), ("cache", "64k")])
def test_a_full_disk_is_named_and_leaves_no_toolkit(tmp_path, checkouts, full, size):
    (checkouts / "impl/large.h").write_text(" " * 2000000)
    (tmp_path / full).mkdir()
    script = f'mount -t tmpfs -o mode=700,size={size} none {full} && {{ "$@"; echo $?; ls -A toolkit; }}'
    done = call("unshare", "-rm", "sh", "-c", script, "sh", BUILD / "bin/npusan", "toolkit", "toolkit",
                "--ascendc", checkouts, env=os.environ | {"XDG_CACHE_HOME": "cache"}, cwd=tmp_path)
    assert done.stdout == "2\n" and "No space left" in done.stderr


@pytest.mark.parametrize("name, is_toolkit", [("set_env.sh", False), ("lib64", False), ("set_env.sh", True)])
def test_a_users_file_that_is_in_the_way_stops_everything(tmp_path, checkouts, name, is_toolkit):
    home = tmp_path / "cann"
    home.mkdir()
    if is_toolkit:
        made(home)
    (home / name).write_text("the user's")
    before = snapshot(home)
    done = toolkit(home, home=checkouts)
    assert done.returncode == 2 and f"'{home / name}' is in the way" in done.stderr
    assert snapshot(home) == before


def test_it_does_not_write_through_a_users_link(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "cann").mkdir()
    (tmp_path / "cann/include").symlink_to("../elsewhere")
    assert toolkit(tmp_path / "cann").returncode == 2
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_bad_input_is_named(tmp_path, checkouts):
    before = snapshot(tmp_path)
    for arguments, cause in [
        ([tmp_path / "cann", "--ascendc", tmp_path], "no Ascend C library under"),
        ([tmp_path / "cann", "--opbase", checkouts], "is not a checkout of opbase"),
        ([tmp_path / "a:b"], "has a colon"),
        ([checkouts / "version.cmake"], "is not a folder"),
        ([checkouts], "which it is to take in"),
        ([checkouts / "include/cann"], "which it is to take in"),
    ]:
        done = toolkit(*arguments, home=checkouts)
        assert done.returncode == 2 and cause in done.stderr
    assert snapshot(tmp_path) == before
