import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from tools import BUILD, must


@dataclass
class Package:
    file: Path
    prefix: Path


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The Debian package, and what it holds."""
    folder = tmp_path_factory.mktemp("package")
    must("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder)
    (file,) = folder.glob("npusan_*.deb")
    shutil.rmtree(folder / "_CPack_Packages")
    must("dpkg-deb", "--extract", file, folder / "root")
    return Package(file, folder / "root/usr")
