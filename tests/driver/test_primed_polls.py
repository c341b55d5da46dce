"""What belongs to a polling loop: the read that gives it its first value does, and its way out does not."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("primed.asc")


@pytest.mark.parametrize("way", [0, 1, 2], ids=["ld_dev", "load", "copy"])
def test_the_read_before_the_loop_is_no_race(work, way):
    work.run(work.build(SOURCE), arguments=[way]).assert_clean()


@pytest.mark.parametrize("way", [3, 4], ids=["another_word", "not_for_the_test"])
def test_any_other_read_before_it_is(work, way):
    work.run(work.build(SOURCE), arguments=[way]).only("race")


@pytest.mark.parametrize("way", [5, 6], ids=["break", "return"])
def test_a_loop_may_clear_its_flag_on_the_way_out(work, way):
    work.run(work.build(SOURCE), arguments=[way]).assert_clean()


def test_one_that_can_clear_it_and_go_on_is_no_poll(work):
    assert set(work.run(work.build(SOURCE), arguments=[7]).kinds) == {"race"}
