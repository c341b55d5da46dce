"""A read that gives a polling loop its first value races on purpose too."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("primed.asc")


@pytest.mark.parametrize("way", [0, 1, 2], ids=["ld_dev", "load", "copy"])
def test_the_read_before_the_loop_is_no_race(work, way):
    work.run(work.build(SOURCE), arguments=[way]).assert_clean()


@pytest.mark.parametrize("way", [3, 4], ids=["another_word", "not_for_the_test"])
def test_any_other_read_before_it_is(work, way):
    work.run(work.build(SOURCE), arguments=[way]).only("race")
