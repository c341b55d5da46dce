"""A program that the tests share is never one that was built from something else."""

import pytest
from program_cache import ProgramCache


@pytest.fixture
def compilations(work):
    """Asks for a program, and gives the number of compilations so far."""
    cache = ProgramCache(work.folder / "cache", ["/checkout"])
    made = []

    def ask(*arguments, folder="here"):
        program = work.write(f"{folder}/program", "")
        program.chmod(0o755)

        def compile_program():
            made.append(arguments)
            program.write_text(repr(arguments))

        cache.provide(program, program.parent, arguments, compile_program)
        assert program.read_text() == repr(arguments)
        return len(made)

    return ask


def test_a_source_of_the_checkout_is_compiled_once_for_each_set_of_options(compilations):
    assert compilations("/checkout/a.asc", "-O2") == 1
    assert compilations("/checkout/a.asc", "-O2", folder="there") == 1
    assert compilations("/checkout/a.asc", "-O2", "-DFIXED") == 2


def test_a_source_of_the_workspace_follows_its_files_and_its_folder(work, compilations):
    assert compilations("a.asc") == compilations("a.asc") == 1
    work.write("here/inner/header", "changed")
    assert compilations("a.asc") == 2
    assert compilations("a.asc", folder="there") == 3


@pytest.mark.parametrize("argument", ["/elsewhere/a.asc", "-I/elsewhere", "-I../there", "/checkout2/a.asc"])
def test_what_reads_other_files_is_always_compiled(compilations, argument):
    assert [compilations(argument), compilations(argument)] == [1, 2]
