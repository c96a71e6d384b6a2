"""Run folders: found, locked, skipped and resumed by their job key."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf
lazy import filelock
lazy import wandb

from ivcds.runtime import provenance
from ivcds.runtime.errors import UserError
from ivcds.runtime.files import read_json, read_versioned, require_file, write_json, write_text
from ivcds.runtime.secrets import redact
from ivcds.runtime.settings import Settings
from ivcds.runtime.sweeps import ELSEWHERE, in_sweep, job_folder, point_to
from ivcds.runtime.tracking import Logger, tracking

FORMAT_VERSION = 1


class JobConfig(Settings):
    """What the config of every command that writes a run has."""

    logger: Logger


@dataclass
class Run:
    folder: Path
    record: dict[str, Any]
    resumed: bool
    wandb_run: Any = None  # None when logging is off
    metrics: dict[str, float] = field(default_factory=dict)

    def note(self, **facts: Any) -> None:
        """Add to `run.json`."""
        self.record.update(facts)
        write_json(self.folder / "run.json", self.record)

    def log_metrics(self, metrics: Mapping[str, float]) -> None:
        """Add final figures to `metrics.json` and W&B."""
        self.metrics.update(metrics)
        write_json(self.folder / "metrics.json", self.metrics)
        if self.wandb_run:
            self.wandb_run.log(dict(metrics))

    def log_table(self, name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """Send a table to W&B. The caller decides whether its text may go there."""
        if self.wandb_run:
            self.wandb_run.log({name: wandb.Table(columns=list(columns), data=[list(row) for row in rows])})


def read_record(folder: Path) -> dict[str, Any]:
    if not folder.is_dir():
        raise UserError(f"{folder}: no such run folder")
    if not (folder / "run.json").exists():
        raise UserError(f"{folder}: not a run folder (it has no run.json)")
    return read_versioned(folder / "run.json", FORMAT_VERSION)


def read_config(folder: Path) -> Any:
    require_file(folder / "config.yaml")
    return OmegaConf.to_container(OmegaConf.load(folder / "config.yaml"))


def read_metrics(folder: Path) -> dict[str, float]:
    return read_json(folder / "metrics.json")


def find_earlier(config: JobConfig, inputs: Mapping[str, str]) -> tuple[Path, bool] | None:
    """The folder of this very job from an earlier launch, and whether it finished.

    A job that was given a folder looks only there; any other looks at its command's earlier runs.
    """
    key = provenance.job_key(_plain(config), inputs)
    hydra = HydraConfig.get()
    if any(override.startswith(("hydra.run.dir", "hydra.sweep.dir")) for override in hydra.overrides.hydra):
        candidates = job_folder().glob("run.json")
    else:
        candidates = Path("outputs", hydra.job.name).rglob("run.json")
    records = [(path.parent, read_json(path)) for path in candidates]
    matches = [(folder, record["status"] == "finished") for folder, record in records if record.get("job_key") == key]
    return max(matches, key=lambda match: (match[1], match[0]), default=None)


@contextmanager
def start_run(config: JobConfig, inputs: Mapping[str, str], resume: Path | None = None) -> Iterator[Run]:
    """Open the job's folder and its W&B run, and leave an honest status however the job ends.

    `inputs` names the checksum of each file that the job reads. `resume` is a folder from `find_earlier`.
    """
    hydra = HydraConfig.get()
    folder = resume or job_folder()
    source = getattr(config, "run", None)
    if source and folder.resolve().is_relative_to(Path(source).resolve()):
        raise UserError(f"{folder}: a job never writes into run=; choose another hydra.run.dir")
    plain = _plain(config)
    point_to(folder)
    with _locked(folder):
        if not resume and (folder / "run.json").exists() and not _is_empty_failure(folder):
            raise UserError(f"{folder} already holds a run; choose another hydra.run.dir, or delete it")
        run = Run(folder, read_record(folder) if resume else {"wandb_id": uuid.uuid4().hex[:12]}, bool(resume))
        if resume and (folder / "metrics.json").exists():
            run.metrics = read_metrics(folder)
        write_text(folder / "config.yaml", OmegaConf.to_yaml(plain))
        run.note(
            format_version=FORMAT_VERSION,
            command=hydra.job.name,
            status="running",
            job_key=provenance.job_key(plain, inputs),
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            choices={group: choice for group, choice in hydra.runtime.choices.items() if "hydra/" not in group},
            checksums=dict(inputs),
            **provenance.describe(),
        )
        group = Path(hydra.sweep.dir).name if in_sweep() else None
        try:
            with tracking(
                config.logger,
                run_id=run.record["wandb_id"],
                command=hydra.job.name,
                name=_name(hydra.job.name, hydra.overrides.task),
                group=group,
                config=plain | {"choices": run.record["choices"]},
            ) as run.wandb_run:
                yield run
        except BaseException as error:
            run.note(status="interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
            raise
        run.note(status="finished")


@contextmanager
def failure_as_run(config: Settings) -> Iterator[None]:
    """A job that fails before it has opened its run still gets one, so that W&B shows the sweep's every job."""
    try:
        yield
    except Exception:
        if isinstance(config, JobConfig) and not any(
            (job_folder() / name).exists() for name in ("run.json", ELSEWHERE)
        ):
            with start_run(config, {}):
                raise
        raise


def _plain(config: JobConfig) -> dict[str, Any]:
    return redact(config.model_dump(mode="json", by_alias=True))


def _is_empty_failure(folder: Path) -> bool:
    held = {path.name for path in folder.iterdir()}
    return held <= {"run.json", "config.yaml", ".lock"} and read_json(folder / "run.json").get("status") == "failed"


def _name(command: str, overrides: Sequence[str]) -> str:
    telling = [override for override in overrides if not override.startswith("logger") and "/" not in override]
    return redact(" ".join([command, *telling]))[:128]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"{folder}: another process is running this job") from None
    try:
        yield
    finally:
        lock.release()
