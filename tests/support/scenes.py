"""Many small kernels in one program, which is built once. An argument chooses the scene."""

import pytest
from tools import ASCEND_C, FIXTURE_LIBRARY, Workspace, lines_of, needs_ascend_c

LIBRARIES = ["fixture", pytest.param("ascend_c", marks=needs_ascend_c)]


class Scenes:
    """Each scene's last line is marked `// NAME!`. It sees `gm`, and `one`, which is 1 at run time."""

    def __init__(self, head, start, scenes, floats=4096):
        self.names = list(scenes)
        cases = "".join(f"case {i}: {{\n{scenes[name]}  // {name}!\n}} break;\n"
                        for i, name in enumerate(self.names))
        self.source = f"""#include "case.h"
{head}
__global__ __vector__ void k(__gm__ float* gm, int scene, uint32_t one) {{
{start}
switch (scene) {{
{cases}}}
}}
int main(int, char** argv) {{
  Device device;
  k<<<1, nullptr, device.stream>>>(device.zeros({floats}), atoi(argv[1]), 1);
}}
"""

    def build(self, folders, library=None):
        """Gives a function that runs a scene."""
        work = Workspace(folders.mktemp("scenes"))
        flags = ["--ascendc", FIXTURE_LIBRARY if library == "fixture" else ASCEND_C] if library else []
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(folders.getbasetemp() / "cache"))
            program = work.build(self.source, *flags)
        return lambda scene, *options: work.run(program, *options, arguments=[self.names.index(scene)])

    def marks_in(self, finding):
        """The comments on the lines that a finding names."""
        stacks = finding["sites"] + [{"stack": finding.get("buffer", {}).get("stack", [])}]
        lines = self.source.splitlines()
        return {lines[number - 1].rpartition("// ")[2]
                for site in stacks for file, number in lines_of(site) if file == "kernel.asc"}
