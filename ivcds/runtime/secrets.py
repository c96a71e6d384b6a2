"""Keeps a password or a key that was typed into a URL out of everything that is saved or shown."""

import os
import re
from typing import Any

_URL = re.compile(r"""[a-z][a-z0-9+]*://(?:(?!,[a-z]+://)[^\s'"])+""", re.IGNORECASE)


def _redact_url(url: str) -> str:
    return re.sub(r"\?.*", "?***", re.sub(r"//[^/]*@", "//***@", url))


def redact(value: Any) -> Any:
    """A copy of a text, or of nested lists and dicts, whose URLs have lost their user, password and query."""
    match value:
        case str():
            return _URL.sub(lambda url: _redact_url(url.group()), value)
        case dict():
            return {key: redact(item) for key, item in value.items()}
        case list() | tuple():
            return [redact(item) for item in value]
    return value


def move_to_environment(argument: str) -> str:
    """Swap each URL that holds a secret for an interpolation, since Hydra prints and saves the command line."""

    def hide(found: re.Match[str]) -> str:
        url = found.group()
        if _redact_url(url) == url or "${" in url:
            return url
        name = f"IVCDS_URL_{sum(name.startswith('IVCDS_URL_') for name in os.environ)}"
        os.environ[name] = url
        return f"${{oc.env:{name}}}"

    return _URL.sub(hide, argument)
