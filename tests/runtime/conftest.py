from pathlib import Path

import pytest
from tools import Workspace

FOLDER = Path(__file__).parent


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Builds NAME.asc of this folder, once."""
    built = {}

    def build(name):
        if name not in built:
            built[name] = Workspace(tmp_path_factory.mktemp(name)).build(FOLDER / f"{name}.asc", "-pthread")
        return built[name]

    return build
