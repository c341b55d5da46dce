"""One missing flag gives one finding, and its patch makes the program clean."""

import json
import os
import re
from pathlib import Path

import pytest
from tools import CASES, FIXTURE_LIBRARY, NPUSAN, Workspace, call, must

HERE = Path(__file__).parent
MARKED = (HERE / "cures.asc").read_text()
ADDITION = re.compile(r"^//\+(.*\n)| //\+( \{)$|/\*\+(.*?)\*/", re.M)
FAULTY = ADDITION.sub("", MARKED)
CURED = ADDITION.sub(lambda match: match[match.lastindex], MARKED)
NO_HUNK = "npusan patch: nothing to add\n"
KERNELS = re.findall(r"__global__ .* void (\w+)", MARKED)
BETWEEN_PIPES = ["core/double_buffer_late_wait", "core/race_in_one_block_only",
                 "core/scalar_patch_wrong_pair", "core/single_pipe_barriers",
                 "moves/matmul_overwrites_undrained_l0c", "ordering/vector_chain_without_barrier"]


def apply_patch(work):
    must("git", "apply", "fix.patch", cwd=work.folder)


def patch_and_rerun(work, name, *flags):
    """The result before the patch."""
    result = work.run(work.build(Path(name), *flags), "--report", "patch:fix.patch")
    apply_patch(work)
    work.sanitize(Path(name), *flags).assert_clean()
    return result


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    built = Workspace(tmp_path_factory.mktemp("cures"))
    built.run(built.build(FAULTY), "--dump", "run.npurec")
    return built


@pytest.fixture
def cures(recorded):
    recorded.write("kernel.asc", FAULTY)
    return recorded


@pytest.mark.parametrize("case", BETWEEN_PIPES)
def test_a_case_has_one_finding_in_its_own_file_and_is_cured(work, case):
    source = CASES / f"{case}.asc"
    work.write(source.name, source.read_text())
    result = patch_and_rerun(work, source.name, f"-I{source.parent}")
    assert result.only("race")["patch"].startswith("adds `")
    assert result.stderr.startswith(f"{source.name}:")


def test_each_cure_goes_where_its_author_would_put_it(cures):
    result = cures.check("run.npurec", "--report", "patch:fix.patch")
    assert [finding["kernel"] for finding in result.findings] == KERNELS
    apply_patch(cures)
    assert (cures.folder / "kernel.asc").read_text() == CURED
    clean = cures.sanitize(Path("kernel.asc"), options=["--report", "patch:fix.patch"])
    clean.assert_clean()
    assert (cures.folder / "fix.patch").read_text() == NO_HUNK


def test_sarif_has_the_same_change(cures):
    cures.check("run.npurec", "--report", "sarif:out.sarif")
    edits = []
    for result in json.loads((cures.folder / "out.sarif").read_text())["runs"][0]["results"]:
        ((change,),) = [fix["artifactChanges"] for fix in result["fixes"]]
        assert change["artifactLocation"]["uri"] == "kernel.asc"
        for each in change["replacements"]:
            at = each["deletedRegion"]
            assert (at["startLine"], at["startColumn"]) == (at["endLine"], at["endColumn"])
            edits.append((at["startLine"] - 1, at["startColumn"] - 1, each["insertedContent"]["text"]))
    lines = FAULTY.splitlines(keepends=True)
    for line, column, text in sorted(edits, reverse=True):
        lines[line] = lines[line][:column] + text + lines[line][column:]
    assert "".join(lines) == CURED


@pytest.mark.parametrize("charset", [[], ["-finput-charset=GBK"]], ids=["unnamed", "named"])
def test_the_file_keeps_its_charset_and_line_ends(work, charset):
    def saved(text):  # the second bytes of these two characters are a backslash and a brace
        return text.rstrip().replace("運算", "誠調").replace("中文 {", "調誠 {").replace("\n", "\r\n").encode("gbk")

    source = work.write_bytes('核 "a".asc', saved(FAULTY))
    work.run(work.build(Path(source.name), *charset), "--report", "patch:fix.patch")
    apply_patch(work)
    assert source.read_bytes() == saved(CURED)


@pytest.mark.parametrize("edit", [("#define A", "\n#define A"), ("      A, B, 64", "      B, B, 64"),
                                  ("zeros(128)", "zeros(256)"), ("UB(float, 1024)", "UB(float, 4096)")],
                         ids=["moved", "continued", "elsewhere", "unrecorded"])
def test_a_source_that_has_changed_gets_no_patch(cures, edit):
    cures.write("kernel.asc", FAULTY.replace(*edit))
    result = cures.check("run.npurec", "--report", "patch:fix.patch")
    assert (result.status, (cures.folder / "fix.patch").read_text()) == (1, NO_HUNK)
    assert "patch: none, because kernel.asc has changed since the program was built" in result.stdout


@pytest.mark.parametrize("start, line_end", [("", "\r\n"), ("\ufeff", "\r")], ids=["CRLF", "BOM and CR"])
def test_line_ends(work, cures, start, line_end):
    def saved(text):
        return (start + text.replace("\n", line_end)).encode()

    # A checkout may have CRLF where the build had none.
    place = cures if line_end == "\r\n" else work
    source = place.write_bytes("kernel.asc", saved(FAULTY))
    if place is work:
        work.run(work.build(Path(source.name)), "--dump", "run.npurec")
    place.check("run.npurec", "--report", "patch:fix.patch")
    apply_patch(place)
    assert source.read_bytes() == saved(CURED)


def test_no_cure_is_tried_on_a_part_of_the_run(cures):
    room = (cures.folder / "run.npurec").stat().st_size - 1500
    done = call("prlimit", f"--fsize={room}", NPUSAN, "run", "--report", "patch", "--", "./program",
                cwd=cures.folder)
    assert done.returncode == 2 and NO_HUNK in done.stderr, done.stderr


def test_the_records_for_trials_are_kept_where_temporary_files_belong(work):
    done = call(NPUSAN, "run", "--report", "patch:fix.patch", "--", "sh", "-c", "ls -l /proc/$PPID/fd",
                cwd=work.folder, env=os.environ | {"TMPDIR": str(work.folder)})
    assert re.search(rf"{re.escape(str(work.folder))}/npusan-\w+ \(deleted\)", done.stdout), done.stdout


def test_paths_start_from_the_working_folder(cures):
    patch = call(NPUSAN, "check", cures.folder / "run.npurec", "--report", "patch", cwd=cures.folder.parent)
    assert f"\n--- a/{cures.folder.name}/kernel.asc\n" in patch.stdout


def test_a_race_without_a_safe_cure_says_why(work):
    work.write("kernel.asc", (HERE / "refusals.asc").read_text())
    result = work.sanitize(Path("kernel.asc"), options=["--report", "patch:fix.patch"])
    reasons = {"inside_a_macro": "would not come between the two accesses",
               "loop_in_a_macro": "would not come between the two accesses",
               "macro_as_loop_head": "follows a macro that may be a loop",
               "helper_right_for_another": "which is right for its call at kernel.asc:26",
               "would_deadlock": "would bring a new deadlock",
               "between_cores": "only a race between the pipes of one core"}
    notes = {finding["kernel"]: finding["patch"] for finding in result.findings}
    assert notes.keys() == reasons.keys()
    assert [note for name, note in notes.items() if reasons[name] not in note] == []
    assert (work.folder / "fix.patch").read_text() == NO_HUNK


def test_folded_races_are_named_and_stay_known(cures):
    first = cures.check("run.npurec", "--report", "json:known.json", "--report", "suppressions:known.supp")
    folded = {finding["kernel"]: len(finding["folded"]) for finding in first.findings if "folded" in finding}
    assert folded == {"one_flag_for_two_loads": 2, "the_last_pipe_covers_the_first": 1,
                      "helper_wrong_for_all": 2}
    assert "also cures: copy_gm_to_ubuf at kernel.asc:21 with vector_dup at kernel.asc:19" in first.stdout
    assert "PIPE_MTE3, PIPE_MTE2" in first.findings[1]["fix"] and len(first.findings[1]["sites"]) == 3
    for option in (["--baseline", "known.json"], ["--suppressions", "known.supp"]):
        known = cures.check("run.npurec", *option, "--report", "patch:fix.patch")
        known.assert_clean()
        assert "warnings" not in known.report and (cures.folder / "fix.patch").read_text() == NO_HUNK

    # A race that the baseline lacks is new, though the cure of a known one would order it.
    stored = json.loads((cures.folder / "known.json").read_text())
    del stored["findings"][1]["folded"]
    cures.write("part.json", json.dumps(stored))
    assert cures.check("run.npurec", "--baseline", "part.json").only("race")["kernel"] == KERNELS[1]


def test_ascend_c_gets_its_own_calls_and_names(work):
    source = work.write("kernel.asc", """#include "kernel_operator.h"
#include "case.h"
using namespace AscendC;
__global__ __vector__ void k(__gm__ float* gm) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  GlobalTensor<float> all;
  all.SetGlobalBuffer(gm, 128);
  LocalTensor<float> row = buffer.Get<float>();
  DataCopy(row, all, 64);
  DataCopy(all[64], row, 64);
}
int main() {
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros(128));
}
""")
    result = patch_and_rerun(work, source.name, "--ascendc", FIXTURE_LIBRARY)
    assert "reads UB [0x0, 0x100) of tensor row, which" in result.only("race")["message"]
    assert ("  SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);\n  WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);\n"
            "  DataCopy(all[64]") in source.read_text()
