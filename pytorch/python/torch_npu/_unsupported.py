"""The error for a part of the vendor's package that npusan lacks."""

from typing import Callable, NoReturn


def refuser_for(module: str) -> Callable[[str], NoReturn]:
    """A module's __getattr__. Its error is an AttributeError, so that a test with hasattr still works."""

    def refuse(name: str) -> NoReturn:
        raise AttributeError(f"{module}.{name} is not supported by npusan's torch_npu")

    return refuse
