"""The libraries that `npusan toolkit` builds from checkouts, here from miniatures of our own."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from tools import BUILD, CC, call, must

BUILDING = "Building the libraries for host tiling"

TENSOR_H = """#pragma once
#include <memory>
#include <vector>
#include "graph/types.h"
namespace ge {
struct Shape {
  Shape();
  explicit Shape(const std::vector<int64_t>&);
  size_t GetDimNum() const;
  int64_t GetDim(size_t) const, GetShapeSize() const;
  graphStatus SetDim(size_t, int64_t);
  std::vector<int64_t> GetDims() const;
  std::shared_ptr<class ShapeImpl> impl_;
};
struct TensorDesc {
  TensorDesc();
  TensorDesc(Shape, Format, DataType);
  TensorDesc(const TensorDesc&);
  TensorDesc(TensorDesc&&);
  TensorDesc &operator=(const TensorDesc&), &operator=(TensorDesc&&);
  void Update(const Shape&, Format, DataType), SetShape(const Shape&), SetOriginShape(const Shape&);
  void SetFormat(Format), SetOriginFormat(Format), SetDataType(DataType);
  Shape GetShape() const, GetOriginShape() const;
  Format GetFormat() const, GetOriginFormat() const;
  DataType GetDataType() const;
  std::shared_ptr<class TensorDescImpl> impl;
};
}
"""

FILES = {
    "metadef/inc/external/register/tilingdata_base.h":
        "#include <string>\nint lengthOf(const std::string&);\n",
    "metadef/inc/external/graph/tensor.h": TENSOR_H,
    "metadef/inc/external/graph/ascend_string.h": "namespace ge { using AscendString = const char*; }\n",
    "metadef/inc/external/graph/types.h": """#pragma once
        namespace ge {
        enum graphStatus { GRAPH_SUCCESS, GRAPH_FAILED };
        enum Format { FORMAT_ND };
        enum DataType { DT_FLOAT, DT_INT8 };
        const long UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
        }""",
    "metadef/base/any/depth.cc":
        "#include <string>\nint lengthOf(const std::string& s) { return s.size(); }\n",
    "metadef/base/device_registry/tiling_device_kernel.cpp": "#error for the AI CPU\n",
    "opbase/src/op_common/refuse.cpp": """#include <vector>
        extern "C" void DlogRecord(int, int, const char*, ...);
        namespace error_message {
        int ReportInnerErrMsg(const char*, const char*, unsigned, const char*, const char*, ...);
        int ReportPredefinedErrMsg(const char*, const std::vector<const char*>&,
                                   const std::vector<const char*>&);
        }
        void refuse() {
          DlogRecord(0, 3, "x has %d rows", 7);
          error_message::ReportInnerErrMsg("f.cpp", "g", 1, "E1", "x has %d rows", 7);
          error_message::ReportPredefinedErrMsg("E2", {"name", "rows"}, {"x", "7"});
          error_message::ReportPredefinedErrMsg("E2", {"name", "rows"}, {"y", "7"});
          error_message::ReportInnerErrMsg("f.cpp", "g", 2, "E1", "no %s", "workspace");
        }""",
    "runtime/src/platform/cores.cpp": 'extern "C" int mmCores();\nint cores() { return mmCores(); }\n',
    "runtime/src/platform/stub/cores.cpp": "int cores() { return 0; }\n",
    "runtime/src/mmpa/src/mmpa_linux.c": "int mmCores() { int class = 77; return class; }\n",
    "runtime/src/mmpa/src/mmpa_win.cpp": "#error for Windows\n",
    "asc-devkit/include/utils/tiling/platform/platform_ascendc.h":
        "namespace platform_ascendc { struct PlatformAscendC { unsigned GetCoreNum() const; }; }\n",
    "asc-devkit/impl/utils/tiling/platform.cpp": """#include "tiling/platform/platform_ascendc.h"
        int cores();
        unsigned platform_ascendc::PlatformAscendC::GetCoreNum() const { return cores(); }""",
    "asc-devkit/impl/utils/context/context.cpp": "",
    "asc-devkit/impl/adv_api/detail/host_log.cpp":
        '#include <dlfcn.h>\nvoid* openedLog = dlopen("libunified_dlog.so", RTLD_LAZY);\n',
    "asc-devkit/impl/adv_api/tiling/scale/scale.cpp": """#include "kernel_tiling/kernel_tiling.h"
        #include "securec.h"
        int rowsOf(int rows) {
          ScaleTiling tiling;
          memcpy_s(&tiling, sizeof tiling, &rows, sizeof rows);
          return tiling.rows;
        }""",
}

TILING = """
#include <dlfcn.h>
#include <cstdio>
#include "graph/operator_reg.h"
#include "register/tilingdata_base.h"
namespace ge {
REG_OP(Scale).INPUT(x, TensorType({DT_FLOAT, DT_INT8})).ATTR(by, Float, 1).OP_END_FACTORY_REG(Scale)
}
extern void* openedLog;
int rowsOf(int);
void refuse();
int main() {
  using ge::Shape;
  ge::Operator node;
  node.SetAttr("by", 9L).UpdateInputDesc("x", {Shape({2, 3}), ge::FORMAT_ND, ge::DT_INT8});
  long by = 0;
  const bool hasOnlyBy = node.GetAttr("by", by) == 0 && node.GetAttr("other", by) != 0;
  std::printf("%d %d %ld %d|", rowsOf(5), lengthOf("abc"), by, hasOnlyBy);
  for (const Shape& shape : {node.GetInputDesc(0).GetShape(), Shape(), Shape({4, -1}), Shape({4, -2})})
    std::printf("%zu %ld|", shape.GetDimNum(), shape.GetShapeSize());
  std::printf("log %d model %d", !!openedLog, !!dlopen("libnpusan_rt.so", RTLD_LAZY | RTLD_NOLOAD));
  std::printf(" %d", !!dlopen("libruntime.so", RTLD_LAZY));
  refuse();
}
"""

WITH_RUNTIME = """
#include <cstdio>
#include "acl/acl.h"
#include "tiling/platform/platform_ascendc.h"
int main() { std::printf("%s %u", aclrtGetSocName(), platform_ascendc::PlatformAscendC().GetCoreNum()); }
"""


def toolkit(work, name, ascend_c):
    done = call(BUILD / "bin/npusan", "toolkit", work.folder / name, "--ascendc", ascend_c,
                env=os.environ | {"XDG_CACHE_HOME": str(work.folder / "cache")})
    assert done.returncode == 0, done.stderr
    return done.stderr


def add(checkouts, files):
    for name, text in files.items():
        (checkouts.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (checkouts.parent / name).write_text(text)


def test_they_are_built_once_and_serve_programs_with_and_without_the_model(work, checkouts):
    add(checkouts, FILES)
    with ThreadPoolExecutor() as pool:
        said = "".join(pool.map(lambda name: toolkit(work, name, checkouts), ["first", "twin"]))
    assert said.count(BUILDING) == 1 and "warning" not in said
    shutil.rmtree(checkouts.parent)
    assert toolkit(work, "second", work.folder / "first") == ""

    home = work.folder / "second"
    names = "register tiling_api platform exe_graph graph opp_registry metadef ops_base".split()
    must("g++", "-std=c++11", "-Wall", "-Werror", "-D_GLIBCXX_USE_CXX11_ABI=0", f"-I{home}/include",
         work.write("tiling.cpp", TILING), f"-L{home}/lib64", *(f"-l{name}" for name in names),
         "-o", "tiling", cwd=work.folder)
    done = call(work.folder / "tiling", env={"LD_LIBRARY_PATH": f"{home}/lib64"})
    assert done.stdout == "5 3 9 1|2 6|0 0|2 -1|0 -1|log 1 model 0 1"
    assert done.stderr.splitlines() == ["[ERROR] x has 7 rows", "[ERROR] E2: name = y, rows = 7",
                                        "[ERROR] [f.cpp:2] g: no workspace"]

    # The checkout's PlatformAscendC is the one that runs, though the runtime comes first.
    must(CC, "--as-vendor", "--ascendc", home, work.write("both.cpp", WITH_RUNTIME), "-lascendcl",
         "-o", "both", cwd=work.folder)
    assert must(work.folder / "both") == "Ascend910B1 77"


def test_a_checkout_that_does_not_build_leaves_a_toolkit_for_kernels(work, checkouts):
    add(checkouts, {"metadef/inc/external/register/tilingdata_base.h": ""})
    assert "for host tiling. Check that the checkouts are whole and of one release.\n" \
           "there is no source in metadef/base" in toolkit(work, "cann", checkouts)
    library = work.folder / "cann/lib64/libnnopbase.so"
    assert not library.is_symlink()
    source = "opbase/src/nnopbase/common/utils/fp16_t.cpp"
    for text, cause in [("damaged", f"cannot compile {source}:\n{source}:1:1: error"),
                        ("int gone();\nint use() { return gone(); }", "undefined symbol: gone()")]:
        add(checkouts, {source: text})
        assert cause in toolkit(work, "cann", checkouts)
        assert library.resolve() == (BUILD / "lib/libnpusan_rt.so").resolve()
    must(work.folder / "cann/bin/bisheng", "-E", work.write("kernel.asc", '#include "kernel_operator.h"\n'))


def test_the_cached_objects_are_mended_pruned_and_made_from_the_checkouts_alone(work, checkouts, monkeypatch):
    work.write("foreign/stddef.h", "#error not what the key covers")
    add(checkouts, {"opbase/src/nnopbase/common/utils/fp16_t.cpp": "#include <stddef.h>\nsize_t size;\n"})
    monkeypatch.setenv("CPATH", str(work.folder / "foreign"))
    assert "warning" not in toolkit(work, "cann", checkouts)
    (made,) = work.folder.glob("cache/npusan/nnopbase-*/*.o")
    whole = made.read_bytes()
    made.write_bytes(whole[:-100])
    old, recent = (made.parent.with_name(f"nnopbase-{name}") for name in ("old", "recent"))
    for folder in old, recent:
        folder.mkdir()
    os.utime(old, (0, 0))
    assert "warning" not in toolkit(work, "cann", checkouts)
    assert made.read_bytes() == whole and recent.exists() and not old.exists()


def test_objects_of_a_checkout_that_changes_meanwhile_are_not_kept(work, checkouts):
    os.mkfifo(work.folder / "pause")
    add(checkouts, {"opbase/src/nnopbase/common/utils/fp16_t.cpp": f'#include "{work.folder}/pause"\n'})
    with ThreadPoolExecutor() as pool:
        laying = pool.submit(call, BUILD / "bin/npusan", "toolkit", "cann", "--ascendc", checkouts,
                             env=os.environ | {"XDG_CACHE_HOME": "cache"}, cwd=work.folder)
        must("timeout", "60", "sh", "-c", 'exec 3>pause; echo >>"$0"',
             checkouts.parent / "opbase/include/nnopbase/opdev/fp16_t.h", cwd=work.folder)
    assert laying.result().returncode == 2 and "a checkout changed" in laying.result().stderr
    assert list(work.folder.glob("cache/npusan/*/*.o")) == []
