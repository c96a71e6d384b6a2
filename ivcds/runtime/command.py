"""Runs a subcommand as a Hydra application, and turns what users can mend into short messages."""

import contextlib
import importlib
import os
import re
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import hydra
from hydra.errors import HydraException
from hydra.utils import UNSAFE_DISABLE_EXECUTION_CHECKS
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from ivcds.runtime.errors import UserError
from ivcds.runtime.memory import free_memory
from ivcds.runtime.runs import failure_as_run
from ivcds.runtime.secrets import move_to_environment, redact
from ivcds.runtime.settings import parse
from ivcds.runtime.sweeps import FAILED, in_sweep, job_folder, record_failure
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
        # Configs are the user's own, and may name any launcher or callback. Those of saved runs never reach Hydra.
        hydra.main(str(CONF), config_prefix + name, execution_whitelist=UNSAFE_DISABLE_EXECUTION_CHECKS)(job)()
    except _MENDABLE as error:
        _fail(_message(error), getattr(error, "exit_status", 1))
    except KeyboardInterrupt:
        _fail("interrupted", 130)


def _run_job(module_name: str, config: DictConfig) -> Any:
    module = importlib.import_module(module_name)
    try:
        if in_sweep():
            return _run_job_of_sweep(module, config)
        return module.main(parse(config, module.Config))
    except _MENDABLE as error:
        if in_sweep():
            raise
        _fail(_message(error), getattr(error, "exit_status", 1))
    finally:
        with contextlib.suppress(OSError):  # only an empty folder goes: a refused job leaves nothing behind
            job_folder().rmdir()


def _run_job_of_sweep(module: ModuleType, config: DictConfig) -> Any:
    """Hydra goes on after a failure, but keeps the exception, and so the job's memory. This gives it a bare one."""
    (job_folder() / FAILED).unlink(missing_ok=True)
    free_memory()
    try:
        settings = parse(config, module.Config)
        with failure_as_run(settings):
            return module.main(settings)
    except Exception as error:
        if not isinstance(error, _MENDABLE):
            warn(redact(traceback.format_exc()))
        failure = UserError(record_failure(_message(error)))
        failure.exit_status = getattr(error, "exit_status", 1)
    warn(str(failure))
    raise failure


def _message(error: Exception) -> str:
    message = str(error).split("Config search path")[0].split("\n    full_key")[0].strip()
    if re.search(r"Could not find 'hydra/\w+/(joblib|submitit|optuna)", message):
        return f"{message.splitlines()[0]}. It comes with the extra `sweeps`: pip install '.[sweeps]'"
    return message


def _fail(message: str, status: int = 1) -> NoReturn:
    error_console.print(f"error: {redact(message)}", style="red")
    sys.exit(status)
