"""What every call to a service shares: its address and key, and the one place where it is retried."""

import logging
import re
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import tenacity
from pydantic import SecretStr

from citewell import remedies
from citewell.addresses import is_web_address, without_password
from citewell.errors import ServiceError, how_to_set
from citewell.proxies import connectable, proxy_for

Result = TypeVar("Result")

_ATTEMPTS = 3
# A longer wait means a spent daily quota, which is better reported than sat out.
_LONGEST_WAIT_S = 120
_LONGEST_REMARK = 300
_BUSY_STATUSES = 429, 498, 503, 529
_TEMPORARY_STATUSES = 408, 409, 500, 502, 504, *_BUSY_STATUSES


class TemporaryError(ServiceError):
    """A rate limit or a lost connection. `wait_s` is how long the service asked to be left alone."""

    def __init__(self, message: str, wait_s: float | None = None) -> None:
        super().__init__(message)
        self.wait_s = wait_s


class BusyError(TemporaryError):
    """The service has too many requests, perhaps from this very run."""


@dataclass(frozen=True)
class Endpoint:
    """Words a service's failures, with the variables that mend them and never a key or a password."""

    name: str
    url: str
    url_variable: str
    timeout_s: float
    key_variable: str = ""
    key: SecretStr | None = None

    @property
    def shown_url(self) -> str:
        return without_password(self.url)

    def checked_url(self) -> str:
        if not is_web_address(self.url):
            raise ServiceError(f"The address of {self.name} does not start with http:// or https://. {self.check_url}")
        return connectable(self.url).rstrip("/")

    def checked_key(self) -> str:
        key = self.key.get_secret_value().strip() if self.key else ""
        if not key:
            raise ServiceError(f"{self.name} needs a key. {remedies.GIVE_KEY(self.key_variable, self._setting_key)}")
        if not re.fullmatch(r"[!-~]+", key):
            cause = f"The key for {self.name} holds a space or a special character"
            raise ServiceError(f"{cause}. {remedies.COPY_KEY(self.key_variable)}")
        return key

    def quoted(self, remark: object) -> str:
        """A service's own words, which may repeat the key or a part of it."""
        text = without_password(str(remark))
        if text.lstrip().startswith("<"):  # a gateway's page, of which only the title says anything
            text = title[1] if (title := re.search(r"<(?:title|h1)[^<>]*>([^<>]*)<", text, re.IGNORECASE)) else ""
        if self.key and (key := self.key.get_secret_value().strip()):
            text = text.replace(key, "[key]")
        text = re.sub(r"\b(?:(?:sk|gsk|tvly|lsv2)[-_]|AIza)[\w*-]+", "[key]", text)
        return " ".join(text.split())[:_LONGEST_REMARK].rstrip(".")

    def unreachable(self, failure: BaseException, fix: str = "") -> ServiceError:
        cause = f"Cannot reach {self.name} at {self.shown_url}"
        if distrust := _distrust(failure):
            return ServiceError(
                f"{cause}: its certificate is not trusted ({self.quoted(distrust)}). "
                "If your network inspects TLS, add its certificate to the system's, or name the file in SSL_CERT_FILE."
            )
        if not (proxy := proxy_for(self.url)):
            return TemporaryError(f"{cause}. {fix or remedies.CHECK_CONNECTION(self.url_variable)}")
        if flaw := proxy.flaw():
            return ServiceError(f"{cause}: {flaw}.")
        return TemporaryError(f"{cause} through {proxy}. {proxy.fix}.")

    def timed_out(self) -> TemporaryError:
        return TemporaryError(f"{self.name} gave no reply in {self.timeout_s:g} seconds. {remedies.WAIT_LONGER()}")

    def garbled(self) -> ServiceError:
        return ServiceError(f"The reply from {self.shown_url} is not one that {self.name} gives. {self.check_url}")

    def refusal(
        self, status: int, remark: object, headers: Mapping[str, str], wait_s: float | None = None
    ) -> ServiceError:
        """`wait_s` is what the body asks for, which goes before the header."""
        cause = f"{self.name} answered {status}" + (f" ({said})" if (said := self.quoted(remark)) else "")
        if status in (401, 403) and self.key_variable:
            return ServiceError(f"{cause}. {self.check_key}")
        if status not in _TEMPORARY_STATUSES:
            return ServiceError(f"{cause}. {self.check_url}")
        if wait_s is None:
            wait_s = _seconds(headers.get("retry-after", ""))
        if wait_s is not None and wait_s > _LONGEST_WAIT_S:
            return ServiceError(f"{cause}. Try again in {wait_s / 60:.0f} minutes.")
        return (BusyError if status in _BUSY_STATUSES else TemporaryError)(f"{cause}. Try again later.", wait_s)

    @property
    def check_url(self) -> str:
        return remedies.CHECK_ADDRESS(self.url_variable)

    @property
    def check_key(self) -> str:
        return remedies.CHECK_KEY(self._setting_key)

    @property
    def _setting_key(self) -> str:
        return how_to_set(self.key_variable, "your-key")


def with_retries(call: Callable[[], Result]) -> Result:
    """Three attempts, 1 and 2 seconds apart, or as far apart as the service asks."""
    doubling = tenacity.wait_exponential(multiplier=1)

    def wait_s(state: tenacity.RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "wait_s", None)
        return doubling(state) if asked is None else float(asked)

    def announce(state: tenacity.RetryCallState) -> None:
        cause = str(state.outcome and state.outcome.exception()).rpartition(". ")[0]
        logging.getLogger("citewell").info("%s. Trying again in %.0f s.", cause, state.upcoming_sleep)

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TemporaryError),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=wait_s,
        before_sleep=announce,
        reraise=True,
    )
    return retrying(call)


def _distrust(failure: BaseException | None) -> str | None:
    """Why a certificate was refused, if that is at the root of the failure."""
    while failure and not isinstance(failure, ssl.SSLCertVerificationError):
        failure = failure.__cause__ or failure.__context__
    return (getattr(failure, "verify_message", None) or str(failure)) if failure else None


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds(), 0)
    return None
