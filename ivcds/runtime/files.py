"""Reading and writing the files that the product stores."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ivcds.runtime.errors import UserError, explain

MEGABYTE = 1024**2
MAX_FILE_MEGABYTES = 1024
MAX_LINE_BYTES = 8 * MEGABYTE


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_checksums(folder: Path) -> dict[str, str]:
    """Of the files in a folder, and in those of its folders that are not hidden; none if there is no such folder."""
    paths = sorted(path for pattern in ("*", "[!.]*/*") for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in paths}


def require_file(path: Path, megabytes: int = MAX_FILE_MEGABYTES) -> None:
    if not path.is_file():
        raise UserError(f"{path}: {'is a folder, not a file' if path.is_dir() else 'no such file'}")
    if path.stat().st_size > megabytes * MEGABYTE:
        raise UserError(f"{path}: larger than the limit of {megabytes} MB")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text)


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    require_file(path)
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path}: not valid JSON, or cut short: {error}") from None


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A stored JSON object, refused if a later release wrote it."""
    stored = read_json(path)
    if not isinstance(stored, dict) or not isinstance(stored.get("format_version"), int):
        raise UserError(f"{path}: has no format_version, so this product did not write it")
    if stored["format_version"] > newest:
        raise UserError(f"{path}: format version {stored['format_version']} is newer than {newest}; upgrade ivcds")
    return stored


def read_stored[T: BaseModel](path: Path, newest: int, schema: type[T]) -> T:
    return _checked(path, read_versioned(path, newest), schema)


def read_checked[T: BaseModel](path: Path, schema: type[T]) -> T:
    return _checked(path, read_json(path), schema)


def _checked[T: BaseModel](path: Path, value: Any, schema: type[T]) -> T:
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        raise UserError(f"{path}: {explain(error)}") from None


def read_json_lines[T: BaseModel](
    path: Path, schema: type[T], megabytes: int = MAX_FILE_MEGABYTES
) -> Iterator[tuple[int, T]]:
    """Each line that isn't blank, checked, with its number."""
    require_file(path, megabytes)
    with path.open(encoding="utf-8-sig") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), ""), start=1):
                if len(line) > MAX_LINE_BYTES:
                    raise UserError(f"{path}, line {number}: longer than the limit of {MAX_LINE_BYTES // MEGABYTE} MB")
                if line.strip():
                    yield number, schema.model_validate_json(line)
        except ValidationError as error:
            raise UserError(f"{path}, line {number}: {explain(error)}") from None
        except UnicodeDecodeError:
            raise UserError(f"{path}: not UTF-8 text; save it as UTF-8") from None
