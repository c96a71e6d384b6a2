"""What a sweep adds to its jobs. They may run anywhere, so each leaves word of itself in its own folder."""

import os
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from hydra.types import RunMode

from ivcds.runtime.files import write_text
from ivcds.runtime.secrets import redact
from ivcds.runtime.terminal import console, warn

FAILED, ELSEWHERE = "failed.txt", "elsewhere.txt"


def in_sweep() -> bool:
    return HydraConfig.get().mode == RunMode.MULTIRUN


def job_folder() -> Path:
    folder = Path(HydraConfig.get().runtime.output_dir)
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


def point_to(run: Path) -> None:
    """A job that was skipped or resumed has its run in an earlier launch's folder. `report` follows this there."""
    if in_sweep() and run.resolve() != job_folder().resolve():
        write_text(job_folder() / ELSEWHERE, os.path.relpath(run, job_folder()) + "\n")


def record_failure(cause: str) -> str:
    hydra = HydraConfig.get()
    line = redact(f"job {hydra.job.num} ({' '.join(hydra.overrides.task)}) failed: {cause}")
    write_text(job_folder() / FAILED, line + "\n")
    return line


class Summary(Callback):
    def on_multirun_end(self, config: Any, **_: Any) -> None:
        sweep = Path(config.hydra.sweep.dir)
        # Hydra's copy of the config would keep a secret URL; each job saves its own, redacted.
        (sweep / "multirun.yaml").unlink(missing_ok=True)
        jobs = {path.parent for name in ("run.json", FAILED, ELSEWHERE) for path in sweep.rglob(name)}
        if not jobs:
            return
        failures = sorted(path.read_text().strip() for path in sweep.rglob(FAILED))
        console.print(f"\nSweep: {sweep}, with {len(failures)} of its {len(jobs)} jobs failed.")
        for failure in failures:
            warn(failure)
        if config.hydra.job.name in ("train", "evaluate"):
            console.print(f"Next: ivcds report runs={sweep}")
