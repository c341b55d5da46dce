# flake8: noqa: F821 (lit defines config and lit_config)
import os

import lit.formats

build = lit_config.params["build"]
plugin = os.path.join(build, "lib/libnpusan_pass.so")

config.name = "npusan compiler pass"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".cce"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "tests/compiler_pass")
config.environment["PATH"] = os.pathsep.join([lit_config.params["llvm"], os.environ["PATH"]])
config.substitutions += [
    ("%opt", f"opt -load-pass-plugin={plugin} -S"),
    (
        "%clang",
        f"clang++ -xc++ -fpass-plugin={plugin} -gline-tables-only -fno-discard-value-names -S "
        f"-emit-llvm -o - -D__NPU_ARCH__=2201 -include {build}/include/npusan/npusan_prelude.h",
    ),
]
