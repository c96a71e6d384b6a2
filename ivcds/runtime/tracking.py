"""One Weights & Biases run per job."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

lazy import requests
lazy import wandb

from ivcds.runtime.settings import Settings


class Logger(Settings):
    mode: Literal["auto", "online", "offline", "disabled"] = "auto"
    project: str = "ivcds"
    entity: str | None = None
    name: str | None = None
    group: str | None = None
    tags: tuple[str, ...] = ()
    dir: Path = Path("outputs")
    log_text: bool = False


def _mode(logger: Logger) -> str:
    if logger.mode != "auto":
        return logger.mode
    server = os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")
    logged_in = os.environ.get("WANDB_API_KEY") or requests.utils.get_netrc_auth(server)
    return os.environ.get("WANDB_MODE") or ("online" if logged_in else "offline")


@contextmanager
def tracking(
    logger: Logger, *, run_id: str, command: str, name: str, group: str | None, config: dict[str, Any]
) -> Iterator[Any]:
    """The open W&B run, or None when logging is off. It is closed on failure too, or a sweep's jobs would merge."""
    mode = _mode(logger)
    if mode == "disabled":
        yield None
        return
    if mode == "offline":
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # or W&B would still call home
    logger.dir.mkdir(parents=True, exist_ok=True)
    # The console and the command line can hold users' text and secrets, so W&B captures neither.
    private = wandb.Settings(
        console="off", x_disable_meta=True, disable_git=True, save_code=False, x_save_requirements=False, silent=True
    )
    with wandb.init(
        id=run_id,
        resume="allow" if mode == "online" else None,
        mode=mode,
        project=logger.project,
        entity=logger.entity,
        name=logger.name or name,
        group=logger.group or group,
        tags=logger.tags,
        job_type=command,
        dir=logger.dir,
        config=config,
        settings=private,
    ) as run:
        yield run
