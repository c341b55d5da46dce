"""The scenarios in undefined/. Each has a fault, and none when it is told to run its fix.

`// error: KIND` and `// warning: KIND` mark the lines of its findings, of which there is one unless
`// findings: N` says otherwise. Its report contains the text of each `// says:`.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
from tools import FIXTURE_LIBRARY, call, lines_of

FOLDER = Path(__file__).parent / "undefined"
BUILDS = [("lanes", "-O2"), ("scalars", "-O0"), ("scalars", "-O2")]


def marks_in(source):
    """For each scenario, the (text, line) of each sort of mark."""
    scenarios = {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if start := re.match(r"SCENARIO\((\w+)", line):
            marks = scenarios[start[1]] = defaultdict(list)
        if mark := re.search(r"// (error|warning|says|findings): (.*)", line):
            marks[mark[1]].append((mark[2], number))
    return scenarios


def build(work, name, level="-O2"):
    return work.build(FOLDER / f"{name}.asc", level, "--ascendc", FIXTURE_LIBRARY)


@pytest.mark.parametrize("name, level", BUILDS)
def test_each_fault_is_reported_and_its_fix_is_silent(work, name, level):
    program = build(work, name, level)
    wrong = {}
    for scenario, marks in marks_in(FOLDER / f"{name}.asc").items():
        result = work.run(program, arguments=[scenario])
        found = {(f["severity"], f["kind"], line) for f in result.findings for site in f["sites"]
                 for file, line in lines_of(site) if file == f"{name}.asc"}
        expected = {(severity, *mark) for severity in ("error", "warning") for mark in marks[severity]}
        count = int(marks["findings"][0][0]) if marks["findings"] else 1
        if not (expected <= found and len(result.findings) == count and result.status == bool(marks["error"])
                and all(phrase in result.stderr for phrase, _ in marks["says"])):
            wrong[scenario] = result.stderr + "\n"
        fixed = work.run(program, arguments=[scenario, "fixed"])
        if fixed.status or fixed.findings:
            wrong[f"{scenario}, fixed"] = fixed.stderr
    assert not wrong, "\n".join(f"== {scenario}\n{report}" for scenario, report in wrong.items())


def test_strict_init_reports_every_read(work):
    program = build(work, "lanes")
    for scenario, instruction in [("padding_is_computed_and_dropped", "vmuls"),
                                  ("an_output_is_loaded_and_then_overwritten", "copy_gm_to_ubuf")]:
        finding = work.run(program, "--strict-init", arguments=[scenario, "fixed"]).only("uninitialized-read")
        assert [site["instruction"] for site in finding["sites"]] == [instruction]
    finding = work.run(program, "--strict-init", arguments=["scale_set_too_late"]).only("uninitialized-read")
    assert [site["instruction"] for site in finding["sites"]] == ["vconv_deq"]


def test_a_stored_finding_at_the_first_read_covers_its_uses(work):
    """Earlier reports have such findings, as those of --strict-init do."""
    program = build(work, "lanes")
    scenario = ["an_output_is_loaded_and_then_overwritten"]
    stored = work.run(program, "--strict-init", arguments=scenario).report
    work.write("known.json", json.dumps(stored))
    del stored["findings"][0]["identity"]
    work.write("released.json", json.dumps(stored))
    work.write("known.supp", f"uninitialized-read kernel={scenario[0]} file=lanes.asc\n")
    for option in "--baseline=known.json", "--baseline=released.json", "--suppressions=known.supp":
        work.run(program, option, arguments=scenario).assert_clean()
        work.run(program, option, arguments=["padding_is_computed_and_dropped"]).only("uninitialized-read")


@pytest.mark.parametrize("arch, severities", [
    ("dav-2201", ["warning", "warning", "error", "error"]),
    ("dav-3510", ["warning", "error", "error", "error"])])
def test_padding_follows_the_chip_and_the_call(work, arch, severities):
    copy = {"dav-2201": "copy_gm_to_ubuf(UB(float, 0), gm, 0, 1, blocks, 0, 0)",
            "dav-3510": "copy_gm_to_ubuf_align_v2(UB(uint32_t, 0), (__gm__ uint32_t*)gm, 0, 1, 32 * blocks, "
                        "0, 0, false, 0, 0, 0)"}[arch]
    program = work.build(f"""#include "case.h"
__global__ __vector__ void fetch(__gm__ float* gm, int blocks) {{ {copy}; }}
int main(int, char** argv) {{
  Device device;
  void* gm;
  const char call = argv[1][0];
  (call == 'a' ? aclrtMallocAlign32 : aclrtMalloc)(
      &gm, 20, call == 'h' ? ACL_MEM_MALLOC_HUGE1G_ONLY : ACL_MEM_MALLOC_HUGE_FIRST);
  fetch<<<1, nullptr, device.stream>>>((float*)gm, argv[1][1] - '0');
}}""", f"--npu-arch={arch}")
    assert [work.run(program, arguments=[way]).only("out-of-bounds")["severity"]
            for way in ("m1", "m2", "a2", "h2")] == severities
    work.run(program, arguments=["a1"]).assert_clean()


def test_a_division_by_zero_stops_no_kernel_without_the_sanitizer(work):
    done = work.compile(FOLDER / "scalars.asc", "-O2", "-o", "plain")
    assert done.returncode == 0, done.stderr
    assert call(work.folder / "plain", "a_remainder_by_zero_is_used").returncode == 0
