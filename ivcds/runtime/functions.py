"""Loads a user's own function by the name that they give on the command line."""

import pkgutil
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ivcds.runtime.errors import UserError


def load_function(setting: str, name: str) -> Callable[..., Any]:
    module, _, attribute = name.rpartition(":")
    if not module:
        raise UserError(f"{setting}={name}: write package.module:name or path/to/file.py:name")
    path = Path(module).expanduser()
    # A console script does not look in the current folder, nor `run_path` beside the file.
    sys.path.insert(0, str(path.parent.resolve() if path.suffix == ".py" else Path.cwd()))
    try:
        function = runpy.run_path(str(path)).get(attribute) if path.suffix == ".py" else pkgutil.resolve_name(name)
    except Exception as error:
        raise UserError(f"{setting}={name}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise UserError(f"{setting}={name}: {module} has no function {attribute}")
    return function
