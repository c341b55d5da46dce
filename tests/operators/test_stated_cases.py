"""`npusan op` on stated cases, and on what is wrong with a project or a case."""

import json

import pytest
from tools import FIXTURE_LIBRARY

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


@pytest.mark.parametrize("rows, cause", [(9, "aborts"), (10, "does not return")])
def test_host_code_that_fails_is_a_finding_and_a_baseline_covers_it(op, work, rows, cause):
    cases = [{"inputs": {"x": [count, 7], "factors": [7]}} for count in (rows, 4)]
    file = work.write("cases.json", json.dumps(cases))
    result = op("row_scale", "-DFAULTY", "--cases", file)
    assert cause in result.only("tiling-fault")["message"] and result.report["launches"] == 1
    if rows == 9:
        known = work.write("known.json", json.dumps(result.report))
        op("row_scale", "-DFAULTY", "--cases", file, "--baseline", known).assert_clean()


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
        (["--shard", "3/2"], "is not K/N"),
        (["--soc", "Ascend310P3"], "RowScale is not defined for ascend310p, but for: ascend910b"),
    ]:
        refused(op("row_scale", *options), cause)
    refused(op("standalone", "--input", "table=3"), "say with --name")


def test_what_is_no_operator_or_does_not_build_gets_its_cause(op, work, copy, monkeypatch):
    refused(op(work.folder), "is no operator project: it has no op_host/")
    case = [*PICK, "--input", "indices=3"]
    op(copy, *case).assert_clean()
    # An edit of a header is seen, though the last build is in the cache.
    with open(copy / "op_kernel/tilings.h", "a") as header:
        header.write("#ifdef __CCE_AICORE__\nint broken = unknownName;\n#endif\n")
    result = op(copy, *case)
    refused(result, "cannot compile the kernel of PickItems")
    assert "tilings.h:" in result.stderr and "unknownName" in result.stderr
    (copy / "op_host/operators.cpp").write_text("this is no C++")
    refused(op(copy), "operators.cpp:1:1: error")
    (copy / "op_host/operators.cpp").write_text("")
    refused(op(copy), "no source in op_host has OP_ADD")

    monkeypatch.setenv("ASCEND_HOME_PATH", str(FIXTURE_LIBRARY))
    refused(op(copy), "has no libraries for host tiling")
    monkeypatch.delenv("ASCEND_HOME_PATH")
    refused(op(copy), "set ASCEND_HOME_PATH")
