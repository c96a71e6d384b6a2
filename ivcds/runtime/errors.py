"""The one error that a command shows as a short message, with no traceback."""

from pydantic import ValidationError

from ivcds.runtime.secrets import redact


class UserError(Exception):
    """Something that the user can mend. The message names the file, the place and the cause."""

    exit_status = 1

    def __str__(self) -> str:
        """A message may quote a name of any length. The file and place lead it, and the cause ends it."""
        message: str = redact(super().__str__())  # first, since a URL that has been cut is not known for one
        return message if len(message) < 1000 else f"{message[:600]} ... {message[-300:]}"


def explain(error: ValidationError) -> str:
    """The first of pydantic's complaints, as `place: cause`."""
    first = error.errors(include_url=False)[0]
    place = ".".join(str(part) for part in first["loc"])
    cause = {"missing": "missing", "extra_forbidden": "unknown key"}.get(first["type"], first["msg"])
    cause = cause.removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause
