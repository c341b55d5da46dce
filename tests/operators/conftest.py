import fcntl
import shutil
from pathlib import Path

import pytest
from tools import BUILD, FIXTURE_LIBRARY, must

PROJECTS = Path(__file__).parent / "projects"
HOST_HEADERS = """register/op_def_registry.h register/op_def_factory.h register/op_impl_registry_base.h
    register/tilingdata_base.h base/asc/tilingdata_base_impl.h graph/any_value.h platform/platform_info.h
    tiling/platform/platform_ascendc.h base/context_builder/op_infer_shape_context_builder.h
    base/context_builder/op_tiling_context_builder.h base/context_builder/op_tiling_parse_context_builder.h"""


@pytest.fixture(scope="session")
def toolkit(run_folder):
    """One whose host libraries are our miniature."""
    home = run_folder / "operator-toolkit"
    library = home / "lib64/libnpusan_host.so"
    with open(run_folder / "operator-toolkit.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not library.exists():
            must(BUILD / "bin/npusan", "toolkit", home, "--ascendc", FIXTURE_LIBRARY)
            headers = dict.fromkeys(HOST_HEADERS.split(), "registries.h")
            headers["ascendc/host_api/tiling/template_argument.h"] = "template_argument.h"
            for name, own in headers.items():
                (home / "include" / name).parent.resolve().mkdir(parents=True, exist_ok=True)
                (home / "include" / name).write_text(f'#include "{PROJECTS}/host_library/{own}"\n')
            must("g++", "-shared", "-xc++", "/dev/null", "-o", library)
    return home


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
    return Path(shutil.copytree(PROJECTS / "standalone", work.folder / "it's $a #copy"))
