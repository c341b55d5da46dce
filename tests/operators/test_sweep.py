"""`npusan op --sweep` on operators of our own, with nothing but their definitions."""

import os
import shlex
from pathlib import Path

from tools import BUILD, call


def user_lines(site):
    frames = [frame for frame in site["stack"] if not frame.get("library")]
    return [Path(frame["file"]).read_text().splitlines()[frame["line"] - 1] for frame in frames]


def of_kind(result, kind, word=""):
    return [each for each in result.findings if each["kind"] == kind and word in each["message"]]


def test_it_finds_the_fault_of_each_key_with_its_smallest_shape(op, work):
    result = op("row_scale", "-DFAULTY", "--sweep", "--budget", 16, "--size", "M=1..8", "--input", "x=MxN",
                "--input", "factors=N", "--report", "sarif:r.sarif", "--report", "html:r.html")
    assert result.status == 1 and result.report["complete"], result.stderr
    (overrun,), (division,) = of_kind(result, "out-of-bounds"), of_kind(result, "tiling-fault")
    assert "// the overrun" in user_lines(overrun["sites"][0])[1]
    assert 'Output("y")' in user_lines(overrun["buffer"])[0]
    assert overrun["case"].endswith(":71") and ":1x71 " in overrun["case"] and "assumption" not in overrun
    races = of_kind(result, "race")
    assert races and all(":1x1801 " in race["case"] for race in races)
    assert any("// the race" in line for race in races for site in race["sites"] for line in user_lines(site))
    assert "divides by zero" in division["message"] and ":2x1 " in division["case"]
    assert "ceilDiv(rows, blocks)" in user_lines(division["sites"][0])[1]
    assert "Repeat it with: npusan op" in (work.folder / "r.sarif").read_text()
    assert overrun["case"] in (work.folder / "r.html").read_text()

    path = {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}
    for finding in (overrun, division):
        again = call(*shlex.split(finding["repeat"]), env=os.environ | path)
        assert again.returncode == 1 and again.stderr.count(f"[{finding['kind']}]") == 1, again.stderr


def test_it_guesses_shapes_and_attributes_and_says_what_it_never_reached(op):
    result = op("row_scale", "--sweep", "--budget", 2)
    result.assert_clean()
    (reach,) = result.report["operators"]
    assert (reach["keys_reached"], reach["keys_never_reached"], reach["type_rows_run"]) == ([1, 2], [3], 2)
    missed = [Path(file).read_text().splitlines()[line - 1].strip()
              for file, lines in reach["lines_never_reached"].items() for line in lines]
    assert "trap();  // never reached" in missed and not any("vmul" in line for line in missed)
    assert "RowScale: tiling keys never reached: 3\n" in result.stderr


def test_an_attribute_is_varied_and_the_projects_auto_sync_is_obeyed(op, work):
    race = op("row_scale", "-DUNORDERED", "--sweep", "--budget", 1, "--max-builds", 1,
              "--report", "patch:fix.patch").findings[0]
    assert race["kind"] == "race" and race["case"].endswith(" mode=twice")
    assert race["assumption"].endswith("mode may be twice")
    patch = (work.folder / "fix.patch").read_text()
    assert "/norm/row_scale/op_kernel/" in patch and " #endif\n+    pipe_barrier(PIPE_V);\n" in patch


def test_lists_optional_inputs_indices_and_template_keys(op):
    result = op("standalone", "--sweep", "--budget", 4)
    reached = {each["type"]: (each["keys_reached"], each["keys_never_reached"])
               for each in result.report["operators"]}
    assert reached == {"CopyList": ([0, 1, 256, 257], []), "PickItems": ([0, 1], [])}, result.stderr
    assert all("which the kernel does not have" in each["message"] for each in result.findings)
    assert "--name CopyList --input from=float32:1,1,2,1,1 " in result.findings[0]["repeat"]


def test_shards_share_the_cases(op):
    options = ["--sweep", "--input", "x=float32:MxN", "--input", "factors=N", "--attr", "mode=plain",
               "--size", "M=1..4", "--size", "N=8..24/8"]
    counts = [op("row_scale", *options, "--shard", shard).report["launches"]
              for shard in ("1/1", "1/2", "2/2")]
    # Each runs the first case of a key.
    assert counts[0] == 12 < counts[1] + counts[2] <= 14 and max(counts[1:]) < 10


def test_no_shard_passes_with_nothing_to_launch(op):
    for shard in ("1/2", "2/2"):
        op("standalone", "--name", "PickItems", "--input", "table=3", "--input", "indices=0", "--shard",
           shard).assert_incomplete("no case of PickItems has come to a launch")
