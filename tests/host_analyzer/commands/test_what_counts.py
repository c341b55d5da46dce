"""An option that asks for a check gets it, and what is passed over makes the check incomplete."""

import pytest
from tools import kernel_program


def test_a_check_that_is_asked_for_outlasts_the_choice_of_tools(sh, work):
    sh("npusan run -t racecheck --leak-check -- ./prog leak", 1, "[leak]")
    sh("npusan run -t racecheck --check-unused-memory -- ./prog leak", 0, "[unused-memory]")
    work.build(kernel_program("gm[0] = *UB(float, 0);"))
    sh("npusan run -t racecheck --strict-init -- ./program", 1, "[uninitialized-read]")


@pytest.mark.parametrize("script, status, says", [
    ("NPUSAN_OPTIONS=--leak-check npusan run -- ./prog leak", 1, "[leak]"),
    ("NPUSAN_OPTIONS=--leak-check npusan run --leak-check=no -- ./prog leak", 0, "0 errors"),
    ("NPUSAN_OPTIONS=--nosuch npusan run -- ./prog", 2, "--nosuch"),
    ("NPUSAN_OPTIONS=true npusan run -- ./prog", 2, "NPUSAN_OPTIONS must hold only options"),
    ("NPUSAN_OPTIONS=--kernel-name npusan run -- ./prog", 2, "NPUSAN_OPTIONS must hold only options"),
    ("npusan run -- env NPUSAN_OPTIONS=--leak-check ./prog leak", 3, "[leak]"),
])
def test_wrapping_a_program_does_not_loosen_its_options(sh, script, status, says):
    sh(script, status, says)


@pytest.mark.parametrize("filters, unused", [
    ("--kernel-name iota --kernel-name overun", "--kernel-name overun"), ("--launch 0,2", "--launch 2"),
    ("--launch 0 --block-id 0,1", "--block-id 1"),
    ("--launch 0 --kernel-name overrun", "--kernel-name, --launch")])
def test_each_filter_has_to_match(sh, filters, unused):
    sh(f"npusan check bad.npurec {filters}", 3, f"no launch matches {unused}")


def test_a_filter_may_match_in_any_dump(sh):
    sh("npusan check bad.npurec good.npurec --kernel-name iota --launch 0,1", 0)


def test_a_warning_about_the_check_fails_on_warning(sh):
    sh("npusan run -- ./prog window bad", 0, "only what ran between")
    sh("npusan run --fail-on warning -- ./prog window bad", 1, "only what ran between")


def test_an_unused_suppression_does_not(sh):
    sh("npusan run --fail-on warning --suppressions s -- ./prog", 0, "unused suppression")


@pytest.mark.parametrize("placing, status, says", [
    ("mkdir other; mv bad.npurec other; ln -s ../other dumps/shard2", 1, "from 2 dumps"),
    ("mv bad.npurec dumps/B.NPUREC", 1, "from 2 dumps"),
    ("mv bad.npurec dumps/shard2", 1, "from 2 dumps"),
    ("gzip < bad.npurec > dumps/b.npurec.gz", 3, "dumps/b.npurec.gz was passed over"),
    ("tar czf dumps/shard2.tgz bad.npurec", 3, "dumps/shard2.tgz was passed over"),
    ("ln -s ../gone dumps/shard2", 3, "dumps/shard2 was passed over"),
    ("ln -s . dumps/again; ln dumps/good.npurec dumps/hard.npurec", 0, "from 1 dump\n"),
    ("for end in .bak .previous '~'; do cp bad.npurec dumps/x.npurec$end; done", 0, "from 1 dump\n"),
    ("ln -s ../gone dumps/compile_commands.json", 0, "from 1 dump\n"),
    ("gzip -k dumps/good.npurec; mkfifo dumps/pipe", 0, "from 1 dump\n"),
    ("mv b.json dumps/good.npurec.json; tar czf dumps/sources.tgz k.asc", 0, "from 1 dump\n"),
])
def test_no_dump_in_a_folder_is_passed_over_silently(sh, placing, status, says):
    sh(f"mkdir dumps; mv good.npurec dumps; {placing}; npusan check dumps", status, says)
    sh("npusan timeline dumps -o t.json", 3 if status == 3 else 0)
