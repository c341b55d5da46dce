"""What `npusan op` makes of operators that do not check their inputs."""

import json
import shlex

SUM = ["--name", "Sum"]


def test_a_key_or_an_absent_input_that_always_fails_does_not_pass(op):
    result = op("unchecked", *SUM)
    assert result.report["operators"][0]["keys_reached"] == [0, 1], result.stderr
    assert "fails on every guess at its inputs for tiling key 1" in result.report["incomplete"][0]
    error, = (each for each in result.findings if each["severity"] == "error")
    assert error["kind"] == "out-of-bounds" and "extra may be absent" in error["assumption"]


def test_integer_data_casts_no_doubt_and_a_workspace_may_wrap(op):
    def summed(count):
        return op("unchecked", *SUM, f"--input=x={count}", f"--input=other={count}", "--input=extra=1")

    summed(16).assert_clean()
    assert summed(17).only("out-of-bounds")["severity"] == "error"
    assert "below zero" in summed(65).only("tiling-fault")["message"]


def test_a_matrix_is_tried_as_a_factor_and_an_output_may_be_a_scalar(op):
    op("unchecked", "--name", "Product").assert_clean()


def test_host_faults_with_several_inputs_are_kept_and_repeat(op):
    errors = [each for each in op("unchecked", "--name", "Spread").findings if each["severity"] == "error"]
    crash, missing = sorted(errors, key=lambda each: each["message"])
    assert "crashes" in crash["message"] and "extra may be absent" in crash["assumption"]
    assert "key 9" in missing["message"]
    for finding in errors:
        assert op(*shlex.split(finding["repeat"])[2:]).only("tiling-fault")["message"] == finding["message"]


def test_a_case_file_chooses_among_the_operators(op, work):
    def named(name, *options):
        case = {"operator": name, "inputs": {"a": "2x3", "b": "3x4"}}
        return op("unchecked", "--cases", work.write("case.json", json.dumps(case)), *options)

    named("Product").assert_clean()
    for result, cause in [(named("Produkt"), "the project has no operator Produkt"),
                          (named("Product", *SUM), "is for Sum")]:
        assert result.status == 2 and cause in result.stderr, result.stderr


def test_a_joined_list_and_an_attribute_that_counts_get_valid_cases(op):
    for name in ("Join", "Route"):
        result = op("conventions", "--name", name)
        result.assert_clean()
        assert result.report["launches"] > 1


def test_paddings_are_varied_and_shape_the_output(op):
    options = ["--name", "PadGrad", "--input", "x=2xN", "--input"]
    op("conventions", *options, "paddings=4@0,0,3,4").assert_clean()
    found = op("conventions", *options, "paddings=4", "--size", "N=8", "--sweep").only("out-of-bounds")
    assert found["severity"] == "error" and "paddings=int32:4@0,0,0,0 " in found["case"]
    assert op(*shlex.split(found["repeat"])[2:]).only("out-of-bounds")


def test_the_deterministic_mode_reaches_tiling_and_the_build(op):
    found = op("conventions", "--name", "Steady").only("out-of-bounds")
    assert found["severity"] == "error" and found["repeat"].endswith("--attr deterministic_mode=true")
    op("conventions", "--name", "Steady", "--input", "x=3x5", "--attr", "limit=inf").assert_clean()


def test_the_length_of_an_axis_that_tiling_ignores_is_in_doubt(op):
    result = op("conventions", "--name", "Cross")
    assert {each["severity"] for each in result.findings} == {"warning"}, result.stderr
    assert "which tiling ignores" in result.stderr and "[out-of-bounds]" in result.stderr


def test_an_output_follows_its_input_and_a_guessed_mask_is_in_doubt(op):
    op("conventions", "--name", "Choose", "--input", "x=5", "--input", "map=3x5@1,0,0").assert_clean()
    found = op("conventions", "--name", "Choose").only("uninitialized-read")
    assert found["severity"] == "warning" and "map may hold the values" in found["assumption"]
