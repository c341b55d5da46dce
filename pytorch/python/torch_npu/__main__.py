"""`python -m torch_npu install` links the package into site-packages, where some builds look for it."""

import argparse
import csv
import shutil
import sys
import sysconfig
from pathlib import Path

import torch_npu

PACKAGES = Path(torch_npu.__file__).resolve().parents[1]
LINKED = ["torch_npu", "torch_npu_autoload.py", "pytest_npusan.py", "acl.py"]
INSTALLER = "npusan\n"


def install(site: Path) -> None:
    """With a record of its files, so that `pip uninstall torch_npu` removes it."""
    for name in LINKED:
        link = site / name
        ours = link.is_symlink() and link.readlink().parts[-3:] == ("npusan", "python", name)
        if not ours and (link.is_symlink() or link.exists()):
            sys.exit(f"npusan: error: {link} is in the way; uninstall it first")
    for earlier in site.glob("torch_npu-*.dist-info/INSTALLER"):
        if earlier.read_text() == INSTALLER:
            shutil.rmtree(earlier.parent)
    for name in LINKED:
        (site / name).unlink(missing_ok=True)
        (site / name).symlink_to(PACKAGES / name)

    template = next(PACKAGES.glob("torch_npu-*.dist-info"))
    info = site / f"torch_npu-{torch_npu.__version__}.dist-info"
    shutil.copytree(template, info)
    any_version = template.stem.partition("-")[2]
    metadata = (info / "METADATA").read_text()
    (info / "METADATA").write_text(metadata.replace(any_version, torch_npu.__version__))
    (info / "INSTALLER").write_text(INSTALLER)
    with open(info / "RECORD", "w", newline="") as record:
        files = [*LINKED, *(path.relative_to(site) for path in info.iterdir())]
        csv.writer(record).writerows([name, "", ""] for name in files)
    print(f"Linked torch_npu into {site}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m torch_npu", description=__doc__)
    parser.add_argument("command", choices=["install"])
    parser.parse_args()
    try:
        install(Path(sysconfig.get_path("purelib")))
    except OSError as error:
        sys.exit(f"npusan: error: {error}")
