"""AdSEE from a notebook or a script. Nothing heavy is imported until it is used."""

import pkgutil
from typing import TYPE_CHECKING, Any

from adsee_engine.errors import AdseeError

if TYPE_CHECKING:
    from adsee.files import edit, lift
    from adsee.workspace import PythonWorkspace as Workspace

__all__ = ["AdseeError", "Workspace", "edit", "lift"]
_NAMES = {"Workspace": "workspace:PythonWorkspace", "edit": "files:edit", "lift": "files:lift"}


def __getattr__(name: str) -> Any:
    if name not in _NAMES:
        raise AttributeError(f"module 'adsee' has no attribute {name!r}")
    return pkgutil.resolve_name(f"adsee.{_NAMES[name]}")


def __dir__() -> list[str]:
    return __all__
