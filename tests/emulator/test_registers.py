"""The values that vector functions compute, and what they cannot be checked for."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("registers.asc")


def run(work, scenario, *options):
    return work.run(work.build(SOURCE, "--npu-arch=dav-3510"), *options, arguments=[scenario])


@pytest.mark.parametrize("scenario", re.findall(r"^SCENARIO\(([a-z]\w+)", SOURCE.read_text(), re.MULTILINE))
def test_right_values_and_no_finding(work, scenario):
    for schedule in "eager", "late":
        run(work, scenario, "--schedule", schedule).assert_clean()


def test_a_function_may_be_longer_than_the_ring(work):
    run(work, "stores", "--ring-size", 1024).assert_clean()


@pytest.mark.parametrize(
    "scenario, cause",
    [
        ("_the_flag_is_set_after_the_function", "ran too early on the model"),
        ("_an_undocumented_distribution", "uses a distribution, which has no model"),
        ("_no_function", "is outside any vector function"),
    ],
)
def test_what_has_no_model_makes_the_check_incomplete(work, scenario, cause):
    run(work, scenario).assert_incomplete(cause)


def test_a_function_can_print(work):
    printed = run(work, "_printing").stdout
    assert "lanes: 64\n" in printed
    assert "desc=7, addr=0x0, data_type=int32, position=REG, dump_size=3\n[8, 9, 10]\n" in printed


def test_the_listing_has_the_bytes_of_each_transfer(work):
    run(work, "stores", "--dump", "run.npurec")
    stores = [record for record in work.records("run.npurec") if record.get("family") == "register_store"]
    written = [(store["instruction"], store["pipe"], store["writes"]["UB"]) for store in stores]
    assert written[0] == ("vsts", "V", [[4096 + 12 * lane, 4] for lane in range(22)])
    assert written[1] == ("vsts", "V", [[4100, 4]])
    assert written[6] == ("vsstb", "V", [[4096, 32], [4160, 32]])
