"""An extension's own tests, as its author runs them."""

import ast
import re

import pytest
from bisheng import line_of
from miniature_operators import built_package
from tools import lines_of


@pytest.mark.parametrize("style", ["operator", "pybind", "ctypes"])
def test_each_fault_is_one_finding_with_its_python_lines(project, tmp_path, style):
    def line(comment):
        return "test_styles.py", line_of(project.folder / "tests/test_styles.py", "# " + comment)

    result, failures = project.pytest(tmp_path, f"tests/test_styles.py -k {style}")
    assert (result.status, result.report["complete"]) == (1, True), result.stderr
    assert [finding["kind"] for finding in result.findings] == [
        "out-of-bounds", "uninitialized-read", "use-after-free"], result.stderr
    overrun, empty, borrowed = result.findings

    assert lines_of(overrun["sites"][0])[0] == ("kernels.asc", 16)
    assert lines_of(overrun["sites"][0])[-1] == line("overruns")
    assert overrun["buffer"]["description"].startswith("a float32 tensor of shape [248], 992 bytes")
    assert lines_of(overrun["buffer"]) == [line("the short tensor")]

    assert empty["message"].endswith("that copy_gm_to_ubuf read from a float32 tensor of shape [4, 64]")
    assert [lines_of(site)[-1] for site in empty["sites"][1:]] == [
        line("reads the empty tensor"), line("the empty tensor")]

    assert [lines_of(site)[-1] for site in borrowed["sites"]] == [line("borrows"), line("ends")]
    assert lines_of(borrowed["buffer"]) == [line("the lent tensor")]
    assert "record_stream" in borrowed["fix"]

    failed = {name: text for name, text in failures.items() if text is not None}
    assert len(failures) == 6 and all("faulty" in name for name in failed)
    for finding, text in zip(result.findings, failed.values(), strict=True):
        assert finding["message"] in text and text.count(": error: ") == 1


def test_fixed_forms_are_clean_and_the_device_computes_as_the_cpu(project, tmp_path):
    result, _ = project.pytest(tmp_path, "tests/test_styles.py tests/test_device.py -k 'not faulty'",
                               f"--leak-check --dump {tmp_path}/run.npurec")
    result.assert_clean()
    for command in ("check", "print", f"timeline -o {tmp_path}/trace.json"):
        assert project.shell(f"npusan {command} {tmp_path}/run.npurec").returncode == 0


@pytest.mark.parametrize("schedule", ["eager", "late"])
def test_rules(project, tmp_path, schedule):
    source = ast.parse((project.folder / "tests/test_rules.py").read_text())
    expected = {node.name: ast.get_docstring(node) for node in source.body
                if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")}
    result, failures = project.pytest(tmp_path, "tests/test_rules.py",
                                      f"--fail-on warning --schedule {schedule}")
    assert result.report["complete"] and failures.keys() == expected.keys()
    for name, text in failures.items():
        if expected[name] is None:
            assert text is None, text
        else:
            assert re.search(expected[name], text or ""), f"{name}: {text}"
            assert len(re.findall(": (error|warning): ", text)) == 1, text


def test_workers_fail_only_the_tests_with_new_findings(project, tmp_path):
    (tmp_path / "known").write_text("use-after-free\n")
    result, failures = project.pytest(tmp_path, "-n 2 tests/test_styles.py",
                                      f"--suppressions {tmp_path}/known")
    assert (result.status, result.report["complete"]) == (1, True), result.stderr
    assert len(failures) == 18
    for name, text in failures.items():
        assert (text is not None) == ("faulty" in name and "other_stream" not in name), text
        # One finding stands for all three styles, and yet each test shows its own occurrence.
        assert text is None or ("through_ctypes" in text) == ("ctypes" in name), text


def test_an_operator_of_a_package_is_called_through_aclnn(project, tmp_path, run_folder):
    package = built_package(run_folder) / "my opp/vendors/my_run"
    result = project.run(tmp_path, "python tests/through_aclnn.py", first=f". '{package}/bin/set_env.bash'")
    assert (result.status, result.report["complete"]) == (1, True), result.stderr
    assert result.stdout.splitlines() == ["[40.0, 20.0]", "refused"]
    source = project.folder / "tests/through_aclnn.py"
    found = {finding["kind"]: lines_of(finding["sites"][0]) for finding in result.findings}
    assert {kind: lines[-1][1] for kind, lines in found.items()} == {
        "out-of-bounds": line_of(source, "# overruns"), "api-misuse": line_of(source, "# has no row")}
    assert found["out-of-bounds"][0][0] == "pick.cpp"


def test_an_operator_that_fails_behind_a_waiting_kernel_makes_the_check_incomplete(project, tmp_path):
    result = project.run(tmp_path, "python tests/late_failure.py")
    assert result.status == 3, result.stderr
    assert "a built-in operator failed on its stream: ZeroDivisionError" in result.stderr


def test_fork_dlclose_and_interrupt(project, tmp_path):
    result = project.run(tmp_path, "python tests/processes.py")
    result.assert_clean()
    assert result.stdout.split() == ["child", "16.0", "first", "16.0", "after", "16.0"]


def test_many_launches_and_tensors_take_flat_memory(project, tmp_path):
    result = project.run(tmp_path, "python tests/many_launches.py")
    result.assert_clean()
    early, late = (map(int, line.split()) for line in result.stdout.splitlines())
    # Python's share is the model's table of addresses, which stops at 8 MiB.
    python, npusan = (after - before for before, after in zip(early, late))
    assert python < 8192 and npusan < 1024, result.stdout
