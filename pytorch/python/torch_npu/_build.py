"""Compiles the back end for the PyTorch and the Python that are running, once for each pair."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import torch

PACKAGE = Path(__file__).resolve().parent
RUNTIME = (PACKAGE / "lib/libtorch_npu.so").resolve()
SOURCES = PACKAGE / "backend"
PYTORCH = Path(torch.__file__).parent


def cache_folder() -> Path:
    """The compiler's, or its spare one. Code is loaded from it, so nobody else may be able to write there."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    for folder in (home / "npusan", Path(tempfile.gettempdir(), f"npusan-cache-{os.getuid()}")):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            name, status, parent = folder.lstat(), folder.stat(), folder.resolve().parent.stat()
        except OSError:
            continue
        renamable = parent.st_uid not in (0, os.geteuid()) or parent.st_mode & 0o1002 == 0o002
        if name.st_uid == status.st_uid == os.geteuid() and not status.st_mode & 0o022 and not renamable:
            if os.access(folder, os.W_OK):
                return folder.absolute()
    raise ImportError("torch_npu has no private cache folder; set XDG_CACHE_HOME to a folder that only you "
                      "can write to")


def identity() -> str:
    """A PyTorch that is built from an edited source keeps its version, so its libraries' sizes count too."""
    sizes = [(PYTORCH / "lib" / name).stat().st_size for name in ("libc10.so", "libtorch_cpu.so")]
    digest = hashlib.sha256(repr((torch.__version__, torch.__config__.show(), sizes, sys.version)).encode())
    headers = PACKAGE / "include"
    for source in sorted([*SOURCES.iterdir(), *(headers / "npusan_torch").iterdir(),
                          headers / "npusan_framework.h", *(headers / "acl").glob("*.h")]):
        digest.update(source.read_bytes())
    digest.update(Path(__file__).read_bytes())
    return digest.hexdigest()[:16]


def run_compiler(*arguments: object, source: str = "") -> None:
    compiler = (SOURCES / "compiler.txt").read_text().strip()
    command = [compiler, "-O1", "-DNDEBUG", "-w", "-fPIC", "-fvisibility=hidden", f"-I{PACKAGE / 'include'}",
               *map(str, arguments)]
    try:
        done = subprocess.run(command, input=source, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise ImportError(f"torch_npu needs {compiler} to compile its back end: {error}") from None
    if done.returncode != 0:
        raise ImportError(f"torch_npu's back end does not compile for PyTorch {torch.__version__} and "
                          f"Python {sys.version.split()[0]}:\n{done.stderr[:4000]}")


def compile_backend(folder: Path) -> Path:
    python = Path(sysconfig.get_path("include"))
    if not (python / "Python.h").exists():
        raise ImportError(f"torch_npu needs Python's headers in {python}; install them, as with python3-dev")
    run_compiler(f"-I{python}", "-xc", "-c", SOURCES / "python_frames.c", "-o", folder / "frames.o")

    # conda keeps the headers in its prefix.
    places = [PYTORCH / "include", Path(sys.base_prefix, "include")]
    headers = next((place for place in places if (place / "ATen").exists()), None)
    if headers is None:
        raise ImportError(f"torch_npu needs PyTorch's C++ headers, and there are none in {places[0]}")
    # Nearly all the time goes on those headers, so the sources make one unit.
    unit = "".join(f'#include "{source.name}"\n' for source in sorted(SOURCES.glob("*.cpp")))
    run_compiler("-std=c++20", f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
                 "-iquote", SOURCES, "-isystem", headers, "-isystem", headers / "torch/csrc/api/include",
                 "-shared", "-fuse-ld=lld", folder / "frames.o", "-xc++", "-", "-xnone", RUNTIME,
                 f"-L{PYTORCH / 'lib'}", "-lc10", "-ltorch_cpu", "-o", folder / "backend.so", source=unit)
    return folder / "backend.so"


def sealed(code: bytes) -> bytes:
    """The loader ignores what follows a library, and crashes on one that has been cut short."""
    return code + hashlib.sha256(code).digest()


def is_whole(library: Path) -> bool:
    try:
        content = library.read_bytes()
    except OSError:
        return False
    return content == sealed(content[:-hashlib.sha256().digest_size])


def kept(built: Path, library: Path) -> Path:
    """Where it is to be loaded from."""
    draft = library.with_name("draft")
    try:
        draft.write_bytes(sealed(built.read_bytes()))
        return draft.replace(library)
    except OSError as error:
        print(f"npusan: cannot keep torch_npu's back end in {library.parent} for later runs: "
              f"{error.strerror}", file=sys.stderr)
        with contextlib.suppress(OSError):
            draft.unlink()
        return built


def load_backend() -> ctypes.CDLL:
    folder = cache_folder() / "torch_npu"
    library = folder / f"backend-{identity()}.so"
    with contextlib.ExitStack() as held:
        # The workers of a test run all come here at once. Without the lock each compiles for itself.
        if not is_whole(library):
            with contextlib.suppress(OSError):
                folder.mkdir(exist_ok=True)
                fcntl.flock(held.enter_context(open(folder / "lock", "w")), fcntl.LOCK_EX)
        if not is_whole(library):
            print(f"npusan: compiling torch_npu for PyTorch {torch.__version__}, which is done once",
                  file=sys.stderr, flush=True)
            # Stacks leave out the frames of libraries in a folder of this name.
            scratch = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="npusan-")), "torch_npu")
            scratch.mkdir()
            library = kept(compile_backend(scratch), library)
        backend = ctypes.CDLL(str(library))
    return backend
