"""Compiles each test program once in a run of the tests, whichever worker or stage asks for it.

The checkout and the compiler do not change during a run, so only a workspace's own files are in the key.
"""

import fcntl
import hashlib
import os
import re
import shutil

# Options that name no file.
PLAIN_OPTION = re.compile(r"-(D.*|O.|g\d?|pthread|fuse-ld=lld|std=.*|-sanitizer|-ascendc|-npu-.*|-cce-.*)")
COMPILER_VARIABLE = re.compile(r"ASCEND_.*|C.*_INCLUDE_PATH|CPATH|LIBRARY_PATH")


def is_output(path):
    """Of an earlier build or run in the workspace."""
    is_program = not path.suffix and os.access(path, os.X_OK)
    return is_program or path.name == "report.json" or path.suffix == ".npurec"


class ProgramCache:
    def __init__(self, folder, unchanging):
        """No test changes what is under the folders in `unchanging`."""
        self.folder = folder
        self.unchanging = tuple(f"{path}/" for path in unchanging)
        folder.mkdir(exist_ok=True)

    def key(self, workspace, arguments):
        """None if the compiler may read a file that is neither unchanging nor in the workspace."""
        words = [word for word in map(str, arguments) if not PLAIN_OPTION.fullmatch(word)]
        paths = [word[word.index("/"):] + "/" if re.match(r"(-\w+)?/", word) else word for word in words]
        local = [path for path in paths if not path.startswith(self.unchanging)]
        if any(".." in path or path.removeprefix(f"{workspace}/").startswith("/") for path in local):
            return None
        variables = sorted(item for item in os.environ.items() if COMPILER_VARIABLE.fullmatch(item[0]))
        digest = hashlib.sha256(repr((list(map(str, arguments)), variables)).encode())
        if local:
            # A program holds the folder of its source.
            for path in sorted(filter(os.path.isfile, workspace.rglob("*"))):
                if path.name in words or not is_output(path):
                    digest.update(repr((path, hashlib.sha256(path.read_bytes()).digest())).encode())
            digest.update(bytes(workspace))
        return digest.hexdigest()

    def provide(self, program, workspace, arguments, compile_program):
        """Makes `program`, by calling `compile_program` or by copying what an earlier call made."""
        key = self.key(workspace, arguments)
        if key is None:
            return compile_program()
        kept = self.folder / key
        with kept.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if kept.exists():
                program.unlink(missing_ok=True)
                shutil.copy(kept, program)
            else:
                compile_program()
                shutil.copy(program, kept)
