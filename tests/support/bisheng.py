"""npusan-cc as the vendor's compiler, and g++ beside it."""

from tools import BUILD, CASES, CC, call, must

RUNTIME = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lnpusan_rt"]


def bisheng(work, *arguments, **options):
    return call(CC, "--as-vendor", f"-I{CASES}", *arguments, cwd=work.folder, **options)


def build(work, *arguments):
    must(CC, "--as-vendor", f"-I{CASES}", *arguments, cwd=work.folder)


def gxx(work, *arguments):
    must("g++", f"-I{BUILD}/include/npusan", f"-I{CASES}", *arguments, cwd=work.folder)


def line_of(source, text):
    """The number of the one line of the file that holds the text."""
    number, = [number for number, line in enumerate(source.read_text().splitlines(), 1) if text in line]
    return number
