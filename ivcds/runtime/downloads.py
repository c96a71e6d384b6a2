"""Public corpora: kept in the data folder, downloaded when missing, and always checked."""

import os
from pathlib import Path

from pydantic import Field
lazy import platformdirs
lazy import pooch

from ivcds.runtime.errors import UserError
from ivcds.runtime.files import checksum
from ivcds.runtime.settings import Settings


class RemoteFile(Settings):
    name: str = Field(pattern=r"^\w[\w.-]*(/\w[\w.-]*)*$")  # its place below the data folder
    url: str
    sha256: str


def data_folder() -> Path:
    return Path(os.environ.get("IVCDS_DATA_DIR") or platformdirs.user_cache_dir("ivcds")).expanduser()


def fetch(file: RemoteFile) -> Path:
    path = data_folder() / file.name
    if path.exists():
        # It may be the user's only copy of something else, so it is never overwritten.
        if checksum(path) != file.sha256:
            raise UserError(f"{path}: cut short or changed (wrong checksum). Delete it, and it is downloaded again.")
        return path
    try:
        # pooch writes to a temporary file, and moves it into place only when the checksum is right.
        pooch.retrieve(file.url, f"sha256:{file.sha256}", fname=path.name, path=path.parent, progressbar=True)
    except (OSError, ValueError) as error:
        cause = "it arrived with the wrong checksum" if "SHA256" in str(error) else _reason(error)
        raise UserError(f"could not download {file.url}: {cause}. Put that file at {path}") from None
    return path


def _reason(error: Exception) -> str:
    response = getattr(error, "response", None)
    if response is not None:
        return f"HTTP {response.status_code}"
    return getattr(error, "strerror", None) or type(error).__name__
