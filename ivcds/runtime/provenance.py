"""What produced a run: versions, code and machine."""

import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[2]
_LIBRARIES = (
    "ivcds",
    "torch",
    "lightning",
    "transformers",
    "hydra-core",
    "nltk",
    "rouge-score",
    "scikit-learn",
    "peft",
    "numpy",
)


def job_key(config: Mapping[str, Any], inputs: Mapping[str, str]) -> str:
    """Hashes what decides a result: the config less hardware, logger and paths, the inputs' checksums and the code."""
    digest = hashlib.sha256(json.dumps([_deciding(config), inputs], sort_keys=True).encode())
    for package in ("ivcds", "trustsim"):
        for source in sorted((_ROOT / package).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:20]


def _deciding(config: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _deciding(value) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if key not in ("hardware", "logger", "path", "run", "reuse", "resume")
    }


def describe() -> dict[str, Any]:
    versions = {"python": platform.python_version()} | {name: metadata.version(name) for name in _LIBRARIES}
    return {"versions": versions, "commit": _commit(), "hardware": machine()}


def machine() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {"processor": model[1] if model else platform.processor(), "cores": os.process_cpu_count()}


def _commit() -> str | None:
    if not (_ROOT / ".git").exists() or not shutil.which("git"):
        return None
    command = ["git", "-C", str(_ROOT), "describe", "--always", "--dirty"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
