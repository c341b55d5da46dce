"""The limits of the model's devices, and what a signal leaves of a run's records."""

import pytest
from dump_format import read_chunks


@pytest.mark.parametrize("words, call", [([], "aclrtMalloc"), (["host"], "aclrtMallocHost")])
def test_memory_that_the_model_refuses_leaves_the_check_incomplete(work, program, words, call):
    result = work.run(program("program_data"), arguments=["_too_much_memory", "fixed", *words])
    result.assert_incomplete(f"{call} was refused 68719476737 bytes")


def test_a_device_past_the_last_is_refused(work, program):
    result = work.run(program("program_data"), "--devices", 2, arguments=["_two_devices", "fixed"])
    assert result.kinds == 4 * ["api-misuse"] and "wrong result" not in result.stderr


def interrupted(work, program, way, microseconds):
    """The result, and each byte of the kernels' records with its core."""
    result = work.run(program("program_data"), "--dump", "run.npurec", "--ring-size", 512,
                      arguments=["_interrupted", "fixed", way, microseconds])
    chunks = [fields for _, name, fields in read_chunks(work.folder / "run.npurec") if name == "core_records"]
    return result, [(chunk["core"], byte) for chunk in chunks for byte in chunk["records"]]


def test_a_signal_leaves_the_start_of_the_records(work, program):
    result, whole = interrupted(work, program, "never", 0)
    result.assert_clean()
    result, records = interrupted(work, program, "survive", 0)
    result.assert_clean()
    assert records == whole
    for way in ("die", "exit"):
        for microseconds in (0, 200, 500, 1000):
            result, records = interrupted(work, program, way, microseconds)
            assert result.findings == [] and "damaged" not in result.stderr
            assert records == whole[:len(records)]
            exited_between_launches = way == "exit" and result.report["launches"] == 1
            assert result.status == 3 or records == whole or exited_between_launches
