"""An entry of a baseline, or a suppression that npusan wrote, covers nothing worse or different."""

import json
import random

import pytest

KINDS = ["baseline", "suppressions"]
KERNELS = ["longer", "more_severe", "other_access", "other_buffer", "replaced", "wrapped"]

# One for each kernel.
WORSE = {
    "kBlocks = 9": "kBlocks = 10",
    "(x, true)": "(x, false)",
    "(x, 56, 0)": "(x, 0, 192 * 1024 - 32)",
    "(x + 64);": "(y + 8);",
    "x[64] = 1;": "x[0] = y[9];",
    "UB(0), x, 0, 1, 9, 0, 0);": "UB(0), y, 0, 1, 900, 0, 0);",
}

# Only a statement tells the first two from the known faults.
ALIKE = {
    "x[64] = 1;": "x[64] = 2;",
    "UB(0), x, 0, 1, 9, 0, 0);": "UB(0), x + 8, 0, 1, 8, 0, 0);",
    "float* x = zeros(64);": "float* x = zeros(64);\n  float* twin = zeros(64);",
    "(x + 64);": "(twin + 64);",
}

HARMLESS = {
    "constexpr int kBlocks = 9;": "\n\nvoid unrelated() {}\n\nconstexpr int kBlocks = 9;",
    "x[64] = 1;": "x [64] /* known */\n      = 1;  // too",
    "copy_gm_to_ubuf(\n      UB(0), x, 0, 1, 9, 0, 0);": "copy_gm_to_ubuf(UB(0), x,\n 0, 1, 9, 0, 0);",
    "x + from, 0, 1, 2, 0, 0);": "x + from,\n 0, 1, 2, 0, 0);",
    "float* x = zeros(64);": "zeros(1000);\n  float* x = zeros(64);",
    "  longer<<<1, nullptr, nullptr>>>(x);": "  longer<<<3, nullptr, nullptr>>>(x);",
}

RENAMED = {"float* x = zeros(64);": "float* input = zeros(64);\n  float* x = input;"}

COPY = "  aclrtMemcpy(small, 288, host, 288, ACL_MEMCPY_HOST_TO_DEVICE);\n"
MEMSET = "  aclrtMemset(large, 1056, 0, 1056);\n"


def kernels_of(result):
    return sorted(finding["kernel"] for finding in result.findings)


def host_calls_of(result):
    return sorted((finding["kind"], finding["sites"][0]["instruction"]) for finding in result.findings)


@pytest.fixture(scope="module")
def worse(edit_overruns):
    return edit_overruns(WORSE, mapped=True)


@pytest.mark.parametrize("known", [*KINDS, "overruns.json", "overruns_mapped.json"])
def test_worse_or_different_fault_is_new(released, overruns, worse, known):
    option = overruns.option(known) if known in KINDS else f"--baseline={released / known}"
    result = worse.check(worse.dump, option)
    assert (result.status, kernels_of(result)) == (1, KERNELS)


@pytest.mark.parametrize("kind", KINDS)
def test_milder_fault_is_covered(overruns, worse, kind):
    result = overruns.check(overruns.dump, worse.option(kind))
    assert kernels_of(result) == ["other_access", "other_buffer", "replaced", "wrapped"]


def test_another_statement_or_buffer_with_the_same_overrun_is_new(overruns, edit_overruns):
    alike = edit_overruns(ALIKE)
    for kind in KINDS:
        result = alike.check(alike.dump, overruns.option(kind))
        assert kernels_of(result) == ["other_buffer", "replaced", "wrapped"]


@pytest.mark.parametrize("changes", [HARMLESS, RENAMED], ids=["moved and reformatted", "buffer renamed"])
def test_unrelated_edits_in_another_folder_keep_it_covered(overruns, edit_overruns, changes):
    edited = edit_overruns(changes)
    for kind in KINDS:
        result = edited.check(edited.dump, overruns.option(kind), "--fail-on=warning")
        result.assert_clean()
        assert len(result.report["baselined" if kind == "baseline" else "suppressed"]) == len(KERNELS)


def test_suppression_without_its_identity_covers_what_its_patterns_match(overruns, worse):
    lines = overruns.suppressions.read_text().splitlines()
    worse.write("wide.supp", "\n".join(line.split(" identity=")[0] for line in lines))
    worse.check(worse.dump, "--suppressions=wide.supp").assert_clean()


@pytest.mark.parametrize("changes, new", [
    ({COPY: COPY + MEMSET}, ["aclrtMemset"]),
    ({COPY: COPY + COPY}, ["aclrtMemcpy"]),
    ({COPY: "  aclrtMemset(small, 288, 0, 288);\n"}, ["aclrtMemset"]),
    ({COPY: COPY.replace("small", "large").replace("288", "1056")}, ["aclrtMemcpy"]),
    ({"int main": "int triple(int a) { return 3 * a; }\n\nint main", COPY: "  triple(argc);\n" + COPY}, []),
], ids=["added", "copied", "other call", "other buffer", "moved"])
def test_host_code_of_another_compiler(released, with_host, rebuilt, debug_flag, changes, new):
    edited = with_host(changes, debug_flag)
    for option in (*map(rebuilt.option, KINDS), f"--baseline={released}/faulty.json"):
        result = edited.check(edited.dump, "--leak-check", option)
        assert host_calls_of(result) == [("out-of-bounds", call) for call in new]
        assert result.status == (1 if new else 0)


def test_host_code_that_gains_or_loses_its_debug_information(with_host, rebuilt, debug_flag):
    other = with_host({COPY: COPY + MEMSET}, "-g0" if debug_flag == "-g" else "-g")
    result = other.check(other.dump, "--leak-check", rebuilt.option("baseline"))
    assert host_calls_of(result) == [("out-of-bounds", "aclrtMemset")]


def test_a_download_does_not_hide_that_a_collective_reads_undefined_bytes(with_host):
    reduce = """HcclComm ranks;
      int device = 0;
      aclrtStream stream;
      aclrtCtxGetCurrentDefaultStream(&stream);
      HcclCommInitAll(1, &device, &ranks);
      HcclAllReduce(unwritten, large, 128, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, ranks, stream);
      aclrtSynchronizeDevice();"""
    host = with_host({"  launchFaulty();": "", COPY: "", "TO_HOST);": "TO_HOST);\n" + reduce,
                      '"acl/acl.h"': '"acl/acl.h"\n#include "hccl/hccl.h"'})
    result = host.check(host.dump)
    errors = [each["sites"][0]["instruction"] for each in result.findings if each["severity"] == "error"]
    assert (result.status, errors) == (1, ["HcclAllReduce"])


def test_suppression_of_a_host_call_without_a_stack_hides_no_kernel(released, work):
    work.check(released / "faulty.npurec", "--report=suppressions:all.supp")
    (entry,) = (line for line in (work.folder / "all.supp").read_text().splitlines()
                if line.startswith("out-of-bounds") and "kernel=" not in line)
    work.write("one.supp", entry)
    result = work.check(released / "faulty.npurec", "--suppressions=one.supp")
    assert [finding["sites"][0]["instruction"] for finding in result.report["suppressed"]] == ["aclrtMemcpy"]


def test_old_entry_covers_no_more_calls_than_it_counted(released, with_host):
    leak = "  aclrtMalloc(&large, 1024, ACL_MEM_MALLOC_HUGE_FIRST);\n"
    edited = with_host({leak: leak + leak})
    result = edited.check(edited.dump, "--leak-check", "--baseline", released / "faulty.json")
    assert (result.status, result.kinds) == (1, ["leak"])


def test_order_of_entries_does_not_matter(rebuilt):
    report = json.loads(rebuilt.baseline.read_text())
    random.Random(1).shuffle(report["findings"])
    rebuilt.write("shuffled.json", json.dumps(report))
    rebuilt.check(rebuilt.dump, "--leak-check", "--baseline=shuffled.json").assert_clean()


@pytest.mark.parametrize("field, value", [
    ("identity", "error:12"), ("identity", 3), ("severity", "fatal"), ("size", "4")])
def test_damaged_entry_is_refused(released, work, field, value):
    report = json.loads((released / "overruns.json").read_text())
    report["findings"][1][field] = value
    work.write("known.json", json.dumps(report))
    result = work.check(released / "faulty.npurec", "--baseline=known.json")
    assert result.status == 2
    assert f'known.json:1: this finding\'s "{field}" is not as npusan wrote it' in result.stderr
