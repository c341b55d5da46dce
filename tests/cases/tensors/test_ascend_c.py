"""Our own examples, against the user's copy of Ascend C."""

from tools import ASCEND_C, ROOT, needs_ascend_c

pytestmark = needs_ascend_c
EXAMPLES = ROOT / "examples/ascend_c"


def sanitize(work, name, *flags):
    return work.sanitize(EXAMPLES / name, "--ascendc", ASCEND_C, *flags)


def test_queue_add_is_right_and_prints(work):
    result = sanitize(work, "queue_add.asc")
    result.assert_clean()
    assert "[AIV Block 0/8] 6 tiles of 512\n" in result.stdout
    assert result.stdout.endswith("[0.500000, 1.500000, 2.500000, 3.500000]\ncorrect\n")


def test_queue_add_that_frees_too_early(work):
    findings = sanitize(work, "queue_add.asc", "-DFREE_TOO_EARLY").findings
    assert any(f["kind"] == "use-after-free" and "tensor pair" in f["message"] for f in findings)


def test_matmul_api_is_right_and_silent(work):
    result = sanitize(work, "matmul.asc")
    result.assert_clean()
    assert result.stdout == "correct\n"
