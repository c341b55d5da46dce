import subprocess
from pathlib import Path

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

PACKAGE = Path("doubler").resolve()


class Build(BuildExtension):
    def run(self):
        subprocess.run(["bisheng", "--npu-arch=dav-2201", "-shared", "-fPIC", "kernels.asc", "-o",
                        PACKAGE / "libkernels.so"], check=True)
        super().run()


setup(
    name="doubler",
    packages=["doubler"],
    install_requires=["torch", "torch-npu"],
    ext_modules=[NpuExtension("doubler._C", ["binding.cpp"], libraries=["kernels"],
                              library_dirs=[str(PACKAGE)], runtime_library_dirs=["$ORIGIN"],
                              extra_compile_args=["-O0", "-g0"])],
    cmdclass={"build_ext": Build.with_options(use_ninja=False)},
)
