"""`npusan op` on stated cases, and on what is wrong with a project or a case."""

import json

from miniature_operators import PROJECTS
from tools import FIXTURE_LIBRARY, NPUSAN, call

PICK = ["--name", "pick_items", "--input", "table=10"]


def refused(result, cause):
    assert result.status == 2 and cause in result.stderr, result.stderr


def test_a_case_runs_as_it_is_stated_and_its_dump_is_kept(op, work):
    op("standalone", *PICK, "--input", "indices=2x3@0..9", "--dump", "one.npurec").assert_clean()
    assert work.check("one.npurec").report["launches"] == 1
    overrun = op("standalone", *PICK, "--input", "indices=3@1,10").only("out-of-bounds")
    assert (overrun["buffer"]["size"], overrun["case"]) == (40, "table=float32:10 indices=int32:3@1,10")
    assert "assumption" not in overrun
    short = op("standalone", *PICK, "--input", "indices=3", "--attr", "held=0")
    assert {each["buffer"]["size"] for each in short.findings} == {16 << 20}
    assert short.findings[0]["assumption"] == "indices may hold the values that the case gives it"


def test_a_sweep_runs_all_of_its_own_cases_and_says_how_many_of_the_vendors(op, work):
    own = [{"inputs": {"x": "N"}, "sizes": {"N": 1}}] + [{"inputs": {"x": "1"}}] * 200
    result = op("conventions", "--name", "Steady", "--cases", work.write("own.json", json.dumps(own)),
                "--cases", work.write("ttk.csv", "input_shapes;\n" + "((1,),)\n" * 8),
                "--sweep", "--budget", 0.1, "-j1")
    assert result.report["warnings"] == [
        "the budget did not suffice for the largest 8 of 208 exact cases; all are run without --sweep"]


def test_a_pipe_of_cases_serves_every_operator_and_keeps_its_words(op, work):
    case = """[{"operator": "Steady", "inputs": {"x": [3]}, "attributes": {"limit": Infinity}},
               {"operator": "Steady", "inputs": {"x": [4]}, "attributes": {"limit": null},},]"""
    done = call(NPUSAN, "op", PROJECTS / "conventions", "--cases", "/dev/stdin", input=case)
    assert done.returncode == 0 and "of 2 kernel runs" in done.stderr, done.stderr
    worded = {"inputs": {"x": "2x3", "factors": "3"}, "attributes": {"mode": "NaN"}}
    refused(op("row_scale", "--cases", work.write("word.json", json.dumps(worded))), "mode=NaN")


def test_the_vendors_case_files(op, work):
    header = "testcase_name;Input_Dtypes;input_shapes;attributes"
    rows = ["Cases of RowScale", header, "", "a;('float16', 'float16');((1, 71), (71,));{'mode': 'twice'}",
            "b;('float32', 'float32');((2, 3, 4), (4,));{}", "c;('float32',);((1,), (1,), (1,));"]
    csv = work.write_bytes("ttk.csv", ("\ufeff" + "\r\n".join(rows)).encode())
    result = op("row_scale", "-DFAULTY", "--cases", csv)
    assert result.only("out-of-bounds")["case"] == "x=float16:1x71 factors=float16:71 mode=twice"
    assert result.report["warnings"] == [f"2 of 3 cases were left out, such as {csv}: row 5: RowScale "
                                         "refuses x=float32:2x3x4 factors=float32:4: x must be a matrix"]

    tensors = [{"name": name, "type": "tensor", "dtype": "fp16", "shape": shape}
               for name, shape in [("self", [3, 73]), ("weight", [73])]]
    atk = work.write("atk.json", json.dumps([{"id": 0, "inputs": [
        *tensors, {"name": "how", "type": "attr", "range_values": "twice"}]}]))
    found = op("row_scale", "-DFAULTY", "--cases", atk).only("out-of-bounds")
    assert found["case"] == "x=float16:3x73 factors=float16:73 mode=twice"


def test_a_row_of_the_vendors_has_its_operator_its_formats_and_its_switch(op, work):
    rows = ["op_name;input_shapes;input_formats;is_enabled", "route;((4,), (4,));;1.0",
            "steady;((4,),);('NCHW',);", "steady;((5,),);;0.0",
            "steady;((1, 1, 16, 16),);('FRACTAL_NZ',);1"]
    result = op("conventions", "--name", "Steady", "--cases", work.write("ttk.csv", "\n".join(rows)))
    (warning,) = result.report["warnings"]
    assert result.report["launches"] == 1 and warning.startswith("1 of 2 cases") and "row 5" in warning


def test_a_wrong_case_gets_its_cause(op, work):
    for options, cause in [
        (["--input", "z=3"], "z=3: RowScale has no such input; it has x, factors"),
        (["--input", "x=3,17"], "whose axes are parted by x"),
        (["--input", "x=int8:3x17"], "has no row of types"),
        (["--input", "x=3x17"], "input factors of RowScale has no shape"),
        (["--input", "x=3x17", "--input", "factors=16"],
         "refuses x=float32:3x17 factors=float32:16: factors must be a row"),
        (["--input", "x=99999x99999", "--input", "factors=99999"], "a case may have 2 GiB"),
        (["--cases", work.write("a.json", '{"input": {}}')], "a.json: case 1: 'input' is not"),
        (["--cases", work.write("b.json", "[" * 9999)], "nested more than"),
        (["--cases", work.write("c.csv", "a,b")], "has no column input_shapes"),
        (["--cases", work.write("d.csv", "input_shapes;attributes\n((2, 8), (8,));{mode: twice")],
         "row 2: its attributes are no Python literal"),
        (["--cases", work.write("e.csv", "input_shapes\n" + "(" * 999_999)], "are no Python literal"),
        (["--cases", "absent.json"], "cannot read absent.json"),
        (["--cases", "/dev/zero"], "/dev/zero is larger than 64 MiB"),
        (["--sweep", "--budget", "nan"], "is not a number"),
        (["--sweep", "--redundant-sync"], "needs stated cases"),
        (["--block-id", "1"], "not expected"),
        (["--shard", "3/2"], "is not K/N"),
        (["--soc", "Ascend310P3"], "RowScale is not defined for ascend310p, but for: ascend910b"),
    ]:
        refused(op("row_scale", *options), cause)
    refused(op("standalone", "--input", "table=3"), "say with --name")


def test_no_stale_or_damaged_build_is_used(op, run_folder, copy):
    case = [*PICK, "--input", "indices=3"]
    op(copy, *case).assert_clean()
    objects = [file for file in (run_folder / "cache/npusan").glob("llvmcache-*.o")
               if "draft" not in file.name and bytes(copy) in file.read_bytes()]
    objects[0].write_bytes(b"")
    op(copy, *case).assert_clean()

    hiding = copy / "op_host/register/op_def_registry.h"
    hiding.parent.mkdir()
    hiding.write_text("#error hides the toolkit's")
    refused(op(copy, *case), "hides the toolkit's")
    hiding.unlink()

    with open(copy / "op_kernel/tilings.h", "a") as header:
        header.write("#ifdef __CCE_AICORE__\nint broken = unknownName;\n#endif\n")
    result = op(copy, *case)
    refused(result, "cannot compile the kernel of PickItems")
    assert "tilings.h:" in result.stderr and "unknownName" in result.stderr

    (copy / "CMakeLists.txt").write_text("""set(EXTRA -DA=1 CACHE STRING -DA=0)\r
list(APPEND TWO 2)\nlist(APPEND EXTRA "-DB=${TWO}")\nstring(APPEND MORE "-DE=" 1)\nstring(APPEND MORE "0 ")
string(APPEND MORE -DF=5)\nstring(APPEND MORE -DG=6)""")
    with open(copy / "op_kernel/CMakeLists.txt", "a") as listing:
        listing.write("""#[=[
npu_op_kernel_options(kernels ALL OPTIONS -DA=0) ]=]
npu_op_kernel_options(kernels ALL OPTIONS ${EXTRA} ${MORE}
  [[-DC=3]] "-DD=4\t-I${CMAKE_SOURCE_DIR}/op_host")""")
    (copy / "op_host/sum.h").write_text("#if A+B+C+D+E+F+G == 31\n#error has every option\n#endif\n")
    (copy / "op_kernel/picking/pick.cpp").write_text("#include <sum.h>\n")
    refused(op(copy, *case), "has every option")


def test_what_is_no_operator_or_does_not_build_gets_its_cause(op, work, copy, monkeypatch):
    refused(op(work.folder), "is no operator project: it has no op_host/")
    (copy / "op_host/operators.cpp").write_text("this is no C++")
    refused(op(copy), "operators.cpp:1:1: error")
    (copy / "op_host/operators.cpp").write_text("")
    refused(op(copy), "no source in op_host has OP_ADD")
    (copy / "CMakeLists.txt").write_text("set(A a)\n" + "set(A ${A}${A})\n" * 64)
    refused(op(copy), "CMakeLists.txt: with A, its variables expand to more than 1 MiB")
    (copy / "CMakeLists.txt").unlink()

    monkeypatch.setenv("ASCEND_HOME_PATH", str(FIXTURE_LIBRARY))
    refused(op(copy), "has no libraries for host tiling")
    monkeypatch.delenv("ASCEND_HOME_PATH")
    refused(op(copy), "set ASCEND_HOME_PATH")
