"""Posting JSON to a server: secrets, timeouts, retries and limits, for every assistant behind a URL."""

import os
import re
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp
import tenacity
from pydantic import Field, field_validator
from pydantic_core import from_json
from yarl import URL

from ivcds.runtime.errors import UserError
from ivcds.runtime.secrets import redact
from ivcds.simulation.assistants.base import Assistant, BadReply, Unreachable

_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_MISCONFIGURED = (401, 403, 404, 405)
_TIMEOUTS_IN_A_ROW = 20  # after this many, the server is taken to be down
_CONNECT_SECONDS = 5
_SHORTEST_SECRET = 6  # "v=2" in a query must not blank every 2 in a reply
_BACKOFF = tenacity.wait_exponential_jitter(multiplier=0.25, max=8, jitter=0.25)


class _Retry(BadReply):
    def __init__(self, message: str, wait: float = 0, *, down: bool = False) -> None:
        super().__init__(message)
        self.wait, self.down = wait, down


class ServerAssistant(Assistant):
    url: str
    token_env: str | None = None
    headers_env: dict[str, str] | None = None
    concurrency: int = Field(default=4, ge=1, le=1024)
    timeout: float = Field(default=60, gt=0)
    retries: int = Field(default=3, ge=0, le=20)
    max_wait: float = Field(default=60, ge=0)
    max_reply_bytes: int = Field(default=1_000_000, ge=1)
    _session: aiohttp.ClientSession
    _headers: dict[str, str]
    _secrets: list[str]
    _answered: bool = False
    _timeouts: int = 0

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        with suppress(ValueError):
            if URL(url).scheme in ("http", "https") and URL(url).host:
                return url
        raise ValueError("must be an address that starts with http:// or https://")

    def model_post_init(self, context: Any) -> None:
        url = URL(self.url)
        self._headers = {header: _variable(name) for header, name in (self.headers_env or {}).items()}
        secrets = [*self._headers.values(), url.password, url.raw_password, *url.query.values(), *url.query.keys()]
        secrets += [part.partition("=")[2] for part in url.raw_query_string.split("&")]
        secrets += [value.split()[-1] for value in self._headers.values()]  # the key of "Token KEY"
        if name := self.token_variable():
            secrets.append(_variable(name))
            self._headers["Authorization"] = f"Bearer {secrets[-1]}"
        if url.user is not None or url.password:
            if "authorization" in map(str.lower, self._headers):
                raise UserError("assistant.url has a user and password, and a header is set for Authorization too")
            self._headers["Authorization"] = aiohttp.encode_basic_auth(url.user or "", url.password or "")
            secrets.append(self._headers["Authorization"].split()[-1])
        hidden = [each for each in secrets if each and len(each) >= _SHORTEST_SECRET and not url.query.get(each)]
        self._secrets = sorted(hidden, key=len, reverse=True)

    def token_variable(self) -> str | None:
        return self.token_env

    def check(self) -> None:
        url = URL(self.url)
        try:
            socket.create_connection((url.host, url.port or 0), _CONNECT_SECONDS).close()
        except OSError as error:
            raise self._unreachable(error.strerror or str(error)) from None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        timeout = aiohttp.ClientTimeout(total=self.timeout, sock_connect=_CONNECT_SECONDS)
        # The loop bounds the requests in flight. With no cookies, one dialogue's state cannot reach another.
        async with aiohttp.ClientSession(
            headers=self._headers,
            timeout=timeout,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        ) as self._session:
            yield

    async def post(self, url: URL, body: Any) -> Any:
        """The server's JSON, less any of our secrets that it repeats."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(_Retry),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=lambda state: max(getattr(state.outcome and state.outcome.exception(), "wait", 0), _BACKOFF(state)),
            reraise=True,
        )
        try:
            content: bytes = await retrying(self._attempt, url.with_user(None), body)
        except _Retry as error:
            if error.down:
                raise self._unreachable(str(error)) from None
            raise BadReply(f"{error} (after {self.retries + 1} attempts)") from None
        try:
            return self._scrubbed(from_json(content, allow_inf_nan=False))
        except ValueError:
            raise BadReply(f"the reply is not JSON: {self._excerpt(content)}") from None

    async def _attempt(self, url: URL, body: Any) -> bytes:
        try:
            # A redirect would take the headers to an address that the user never named.
            async with self._session.post(url, json=body, allow_redirects=False) as response:
                content = await self._read(response)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            cause = os.strerror(error.errno) if isinstance(error.errno, int) and error.errno > 1 else "cannot connect"
            cause = (
                "its TLS certificate or protocol was refused" if isinstance(error, aiohttp.ClientSSLError) else cause
            )
            raise _Retry(cause, down=True) if self._answered else self._unreachable(cause) from None
        except TimeoutError:
            self._timeouts += 1
            if self._timeouts >= _TIMEOUTS_IN_A_ROW:
                raise self._unreachable(f"{self._timeouts} requests in a row had no reply") from None
            raise BadReply(f"no reply within {self.timeout:g} s") from None
        except aiohttp.ClientError as error:  # its text may hold the whole URL
            raise _Retry(f"the connection broke ({type(error).__name__})") from None
        self._timeouts = 0
        if 200 <= response.status < 300:
            self._answered = True
            return content
        cause = f"HTTP {response.status}: {self._excerpt(content)}".removesuffix(": ")
        if not self._answered and (response.status in _MISCONFIGURED or response.status < 400):
            raise self._unreachable(cause)
        wait = _seconds(response.headers.get("Retry-After", ""))
        if wait > self.max_wait:
            raise BadReply(f"{cause} (it asks for a wait longer than assistant.max_wait)")
        raise _Retry(cause, wait) if response.status in _WORTH_RETRYING else BadReply(cause)

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        content = bytearray()
        async for chunk in response.content.iter_chunked(65536):
            content += chunk
            if len(content) > self.max_reply_bytes:
                raise BadReply(f"the reply is over the limit of {self.max_reply_bytes:,} bytes")
        return bytes(content)

    def _unreachable(self, cause: str) -> Unreachable:
        return Unreachable(f"the assistant at {redact(self.url)} is unreachable: {cause}")

    def _excerpt(self, content: bytes) -> str:
        words = self._scrubbed(content.decode(errors="replace")).split()
        return "".join(filter(str.isprintable, " ".join(words)[:160]))

    def _scrubbed(self, value: Any) -> Any:
        match value:
            case str() if self._secrets:
                return re.sub("|".join(map(re.escape, self._secrets)), "***", value)
            case dict():
                return {self._scrubbed(key): self._scrubbed(item) for key, item in value.items()}
            case list():
                return [self._scrubbed(item) for item in value]
        return value


def at_path(value: Any, path: str) -> Any:
    """What stands at a path such as `choices.0.text`, or None."""
    for step in filter(None, re.split(r"[.\[\]]", path)):
        try:
            value = value[int(step)] if isinstance(value, list) else value[step] if isinstance(value, dict) else None
        except LookupError, ValueError:
            return None
    return value


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not value:
        # Someone may have given the key itself for the variable's name.
        shown = name if re.fullmatch(r"[A-Z_][A-Z0-9_]*", name) else "that assistant.token_env or headers_env names"
        raise UserError(f"the environment variable {shown} is not set")
    if not value.isprintable():
        raise UserError(f"the environment variable {name} holds a line break, which a header cannot")
    return value


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    return 0
