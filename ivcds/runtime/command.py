"""Runs a subcommand as a Hydra application, and turns what users can mend into short messages."""

import contextlib
import importlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from ivcds.runtime.errors import UserError
from ivcds.runtime.secrets import move_to_environment, redact
from ivcds.runtime.settings import parse
from ivcds.runtime.terminal import error_console, warn

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the checkout's top-level conf/ inside the package.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_MENDABLE = (UserError, HydraException, OmegaConfBaseException, OSError)


def dispatch(program: str, commands: Mapping[str, str], config_prefix: str = "") -> None:
    """Run the command named on the command line; `commands` gives each one's summary.

    Command NAME is the module `PROGRAM.cli.NAME`, which has a `Config` (its settings) and a `main(config)`.
    Its primary config is `conf/{config_prefix}NAME.yaml`.
    """
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        listing = "\n".join(f"  {command:<10}{summary}" for command, summary in commands.items())
        print(f"usage: {program} COMMAND [key=value ...]\n\n{listing}\n\n`{program} COMMAND --help` has examples.")
        return
    if name not in commands:
        _fail(f"unknown command '{name}'; choose from {', '.join(commands)}")
    module_name = f"{program}.cli.{name}"

    def job(config: DictConfig) -> Any:
        return _run_job(module_name, config)

    sys.argv = [f"{program} {name}", *map(move_to_environment, arguments)]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, so that we choose what gets a traceback
    try:
        hydra.main(config_path=str(CONF), config_name=config_prefix + name)(job)()
    except _MENDABLE as error:
        _fail(_message(error), getattr(error, "exit_status", 1))
    except KeyboardInterrupt:
        _fail("interrupted", 130)


def _run_job(module_name: str, config: DictConfig) -> Any:
    hydra_config = HydraConfig.get()
    sweeping = hydra_config.mode == RunMode.MULTIRUN
    if sweeping:
        # Hydra's copy of the config would keep a secret URL; each job saves its own, redacted.
        Path(hydra_config.sweep.dir, "multirun.yaml").unlink(missing_ok=True)
    try:
        module = importlib.import_module(module_name)
        return module.main(parse(config, module.Config))
    except _MENDABLE as error:
        if not sweeping:
            _fail(_message(error), getattr(error, "exit_status", 1))
        # Hydra goes on to the other jobs, and in the end reports only the first failure.
        warn(f"job {hydra_config.job.num} failed: {redact(_message(error))}")
        raise
    finally:
        with contextlib.suppress(OSError):  # only an empty folder goes: a refused job leaves nothing behind
            Path(hydra_config.runtime.output_dir).rmdir()


def _message(error: Exception) -> str:
    return str(error).split("Config search path")[0].split("\n    full_key")[0].strip()


def _fail(message: str, status: int = 1) -> NoReturn:
    error_console.print(f"error: {redact(message)}", style="red")
    sys.exit(status)
