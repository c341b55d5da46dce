"""A toolkit whose host libraries are our miniature, and an operator package that is built with it."""

import shutil

from tools import BUILD, FIXTURE_LIBRARY, ROOT, made_once, must

PROJECTS = ROOT / "tests/operators/projects"
HOST_HEADERS = """register/op_def_registry.h register/op_def_factory.h register/op_impl_registry_base.h
    register/tilingdata_base.h base/asc/tilingdata_base_impl.h graph/any_value.h platform/platform_info.h
    tiling/platform/platform_ascendc.h base/context_builder/op_infer_shape_context_builder.h
    base/context_builder/op_tiling_context_builder.h base/context_builder/op_tiling_parse_context_builder.h"""


def miniature_toolkit(run_folder):
    def lay_out(home):
        must(BUILD / "bin/npusan", "toolkit", home, "--ascendc", FIXTURE_LIBRARY)
        headers = dict.fromkeys(HOST_HEADERS.split(), "registries.h")
        headers["ascendc/host_api/tiling/template_argument.h"] = "template_argument.h"
        for name, own in headers.items():
            (home / "include" / name).parent.resolve().mkdir(parents=True, exist_ok=True)
            (home / "include" / name).write_text(f'#include "{PROJECTS}/host_library/{own}"\n')
        must("g++", "-shared", "-xc++", "/dev/null", "-o", home / "lib64/libnpusan_host.so")

    return made_once(run_folder / "operator-toolkit", lay_out)


def built_package(run_folder):
    """A folder with its sources in `my projects`. It is installed in `out` and in `my opp`."""
    def build(folder):
        sources, objects = folder / "my projects", folder / "my build"
        for name in ("package", "standalone"):
            shutil.copytree(PROJECTS / name, sources / name)
        must("cmake", "-S", sources / "package", "-B", objects, "-G", "Ninja",
             f"-DASC_DIR={miniature_toolkit(run_folder)}/lib64/cmake", f"-DCMAKE_INSTALL_PREFIX={folder}/out")
        must("cmake", "--build", objects, "--target", "binary", "package", "install")
        installer, = (folder / "out").glob("custom_opp_*.run")
        assert must(installer, f"--install-path={folder}/my opp").endswith("SUCCESS\n")
        shutil.rmtree(objects)

    return made_once(run_folder / "operator-package", build)
