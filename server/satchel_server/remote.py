"""An OpenAI-compatible endpoint. What it replies is never quoted in an error: it may repeat a memory or the key."""

import json
import logging
import time
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import httpx

from satchel.certificates import trusted_certificates
from satchel.services.base import retry_after
from satchel.validation import fits_header, http_url, is_loopback
from satchel_server.errors import ModelError, SlowModelError, UnusableError

logger = logging.getLogger(__name__)

_MAX_REPLY_BYTES = 16 * 1024 * 1024
_CONNECT_SECONDS = 10


class Remote:
    """The endpoint that `PREFIX_URL`, `PREFIX_MODEL` and `PREFIX_KEY` describe."""

    def __init__(self, settings: Mapping[str, str], prefix: str, path: str) -> None:
        url = settings.get(f"{prefix}_URL", "").strip()
        self.model = settings.get(f"{prefix}_MODEL", "").strip()
        self._key = settings.get(f"{prefix}_KEY", "").strip()
        self._prefix = prefix
        base = _parse(url, prefix)
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix(path) + path)
        self.identity = f"{self.model} at {self._url}"
        self.host = base.netloc.decode()
        if not self.model:
            raise ModelError(f"{prefix}_URL is set, but {prefix}_MODEL is not. Set it to the name of a model there.")
        if not fits_header(self._key):
            raise ModelError(f"{prefix}_KEY holds spaces or characters that no key has. Copy it again.")
        if base.scheme == "http" and not is_loopback(base.host):
            logger.warning("%s is reached over plain HTTP, so its key and the text are not encrypted.", self.host)

    def post(self, body: Mapping[str, Any], seconds: float) -> Any:
        try:
            return json.loads(self._exchange({"model": self.model, **body}, seconds))
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise SlowModelError(f"The model at {self.host} did not answer within {seconds:g} seconds.") from None
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise ModelError(f"The model at {self.host} cannot be reached ({cause}). {self._check('URL')}") from None
        except (ValueError, RecursionError):
            raise self.foreign_reply() from None

    def holds_key(self, text: str) -> bool:
        return len(self._key) > 8 and self._key in text  # A shorter one is a stand-in, such as "none".

    def foreign_reply(self) -> ModelError:
        return ModelError(f"The reply from {self.host} is not that of an OpenAI-compatible API. {self._check('URL')}")

    def _exchange(self, body: Mapping[str, Any], seconds: float) -> bytearray:
        ends = time.monotonic() + seconds
        content = bytearray()
        timeout = httpx.Timeout(seconds, connect=min(seconds, _CONNECT_SECONDS))
        with self._pool.stream("POST", self._url, json=body, timeout=timeout) as response:
            if not response.is_success:
                error = self._refused(response.status_code)
                error.retry_after = retry_after(response.headers.get("retry-after"))
                raise error
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > _MAX_REPLY_BYTES:
                    raise self.foreign_reply()
                if time.monotonic() > ends:
                    raise httpx.ReadTimeout("The reply arrives too slowly.")
        return content

    @cached_property
    def _pool(self) -> httpx.Client:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            verify = self._url.scheme == "https" and trusted_certificates()
            return httpx.Client(headers=headers, verify=verify, trust_env=not is_loopback(self._url.host))
        except (OSError, ValueError, ImportError, httpx.InvalidURL):
            raise ModelError("The service's proxy or certificate settings cannot be used. Check them.") from None

    def _refused(self, status: int) -> ModelError:
        answer = f"The model at {self.host} answered {status}."
        if status in (400, 413, 422):
            return UnusableError(f"{answer} {self._check('MODEL')}", status=status)
        if status in (401, 403):
            return ModelError(f"{answer} {self._check('KEY')}", status=status)
        if status in (402, 429):
            return ModelError(f"{answer} Check the credit and the rate limit there.", status=status)
        cure = "Check its log." if status >= 500 else f"Check {self._prefix}_URL and {self._prefix}_MODEL."
        return ModelError(f"{answer} {cure}", status=status)

    def _check(self, name: str) -> str:
        return f"Check {self._prefix}_{name}."


def _parse(url: str, prefix: str) -> httpx.URL:
    if (parsed := http_url(url)) is None:
        raise ModelError(f"{prefix}_URL must look like https://api.example.com/v1 or http://127.0.0.1:8080/v1.")
    if parsed.userinfo or parsed.query:
        raise ModelError(f"{prefix}_URL must hold no credentials or query. Put the key in {prefix}_KEY.")
    return parsed
