"""How the package gets onto Python's path, and what it says when it cannot work."""

import pytest
from tools import BUILD, call


@pytest.mark.parametrize("stub, message", [
    (None, "needs PyTorch 2.5 or later, and this Python has none"),
    ('__version__ = "2.1.0+cpu"', "needs PyTorch 2.5 or later, and this Python has 2.1.0+cpu"),
])
def test_without_a_usable_pytorch(work, stub, message):
    if stub:
        work.write("torch.py", stub)
    done = call("/usr/bin/python3", "-BSc", "import torch_npu", cwd=work.folder,
                env={"PYTHONPATH": BUILD / "share/npusan/python"})
    assert done.returncode == 1 and message in done.stderr


def test_python_is_not_started_again_outside_a_run(project):
    done = project.shell("python -uc 'print(1); import torch, doubler; print(torch.ones(1).npu())'")
    assert (done.returncode, done.stdout) == (0, "1\ntensor([1.], device='npu:0')\n"), done.stderr
    assert "checked only if Python is started with `npusan run" in done.stderr


def test_install_into_site_packages(project, tmp_path):
    python = f"{tmp_path}/venv/bin/python"
    done = project.shell(f"""set -e
        python -m venv --system-site-packages --without-pip {tmp_path}/venv
        {python} -m torch_npu install
        unset PYTHONPATH LD_LIBRARY_PATH
        {python} -c 'import torch; print(torch.ones(1).npu())'
        ls {tmp_path}/venv/lib/*/site-packages/torch_npu/{{lib/libtorch_npu.so,include/acl/acl.h}} -L
        {python} -m pip uninstall -y torch_npu""")
    assert done.returncode == 0 and "device='npu:0'" in done.stdout, done.stdout + done.stderr
    assert not list(tmp_path.glob("venv/lib/*/site-packages/*"))
    assert (project.root / "cann/python/site-packages/torch_npu/__init__.py").exists()
