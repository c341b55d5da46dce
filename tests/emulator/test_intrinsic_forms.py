"""Ways in which template libraries call intrinsics, and the numbers that chips give for them."""

from pathlib import Path

import pytest
from tools import lines_of

SOURCE = Path(__file__).with_name("intrinsic_forms.asc")


def run(work, scenario, variant=0, *options):
    return work.run(work.build(SOURCE), *options, arguments=[scenario, str(variant)])


def line_with(comment):
    lines = SOURCE.read_text().splitlines()
    return SOURCE.name, next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {comment}"))


@pytest.mark.parametrize(
    "scenario, variant",
    [("scoped", 2), ("modes", 0), ("fold", 0), ("spread", 1), ("idle", 0), ("count", 1), ("signal", 1),
     ("fill", 0)],
)
def test_right_numbers_and_no_finding(work, scenario, variant):
    for schedule in "eager", "late":
        run(work, scenario, variant, "--schedule", schedule).assert_clean()


@pytest.mark.parametrize("bits", range(4))
def test_hf32_rounds_both_inputs_as_ctrl_says(work, bits):
    run(work, "multiply", bits).assert_clean()


def test_a_stride_mode_makes_the_check_incomplete(work):
    run(work, "modes", 1).assert_incomplete("vadd")


def test_an_overwritten_source_is_named_by_its_bytes(work):
    finding = run(work, "spread", 2).only("invalid-operand")
    assert "repeat 1 reads UB [0x20, 0x40), which repeat 0 writes" in finding["message"]


def test_a_call_with_a_scoped_enum_is_reported_at_its_own_line(work):
    site = run(work, "scoped", 8).only("invalid-operand")["sites"][0]
    assert (site["instruction"], lines_of(site)) == ("vreducev2", [line_with("kept")])


def test_st_atomic_with_no_type_is_an_ordinary_store(work):
    site = run(work, "count", 0).only("race")["sites"][0]
    assert (site["instruction"], lines_of(site)) == ("st_atomic", [line_with("counted")])


def test_a_stored_signal_does_not_wait_for_other_pipes(work):
    finding = run(work, "signal", 0).only("race")
    assert {site["instruction"] for site in finding["sites"]} == {"copy_cbuf_to_gm", "copy_gm_to_ubuf"}
