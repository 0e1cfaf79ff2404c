"""The protocol of ColabFold's MMseqs2 server: submit a job, ask for its state until it is done, and download it."""

import http.client
import io
import json
import re
import time
import urllib.error
import urllib.request
from collections.abc import Sequence
from importlib.metadata import version
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from rawmsa_hooks import InputError, RawMsaError
from rawmsa_plugin.msa.reading.server_reply import unpack

FIRST_NAME = 101
FIRST_PAUSE, LONGEST_PAUSE, SILENCE = 3.0, 60.0, 60.0  # s
MOST_BYTES, _MOST_STATE_BYTES = 512 << 20, 1 << 16
_MOST_FAILURES, _MOST_SUBMISSIONS, _SLOWING = 5, 3, 1.5
_TICKET = re.compile(r"[\w=-]{1,200}", re.ASCII)
_BUSY = {429, 502, 503, 504}


class ServerError(RawMsaError):
    """The server cannot be used now, whatever it is asked."""


class JobError(RawMsaError):
    """The server could not do this job."""


class _State(NamedTuple):
    status: str
    ticket: str


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """We talk to the host that the user named, and to no other."""

    def redirect_request(self, *_: object) -> None:
        return None


def check_address(url: str) -> str:
    """Return the address without a last slash, or refuse it."""
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url, re.ASCII):
        raise InputError("a server's address is http:// or https:// and a host, without a password or a query")
    return url.rstrip("/")


class Job:
    """One job, which is given up after `minutes`. Each pause is longer than the last."""

    def __init__(self, url: str, minutes: float) -> None:
        self.url, self.host, self.minutes = url, urlsplit(url).netloc, minutes
        self.deadline, self.pause, self.failures = time.monotonic() + 60 * minutes, FIRST_PAUSE, 0
        self.opener = urllib.request.build_opener(_NoRedirects)
        self.opener.addheaders = [("User-Agent", f"rawmsa-plugin/{version('rawmsa-plugin')}")]

    def fetch(self, endpoint: str, mode: str, sequences: Sequence[str]) -> dict[str, bytes]:
        """Return the reply's alignments by their files' names."""
        fasta = "".join(f">{number}\n{each}\n" for number, each in enumerate(sequences, FIRST_NAME))
        ticket = self._complete(endpoint, urlencode({"q": fasta, "mode": mode}).encode())
        while True:
            try:
                return unpack(io.BytesIO(self._request(f"result/download/{ticket}", None, MOST_BYTES)))
            except InputError as error:
                self._fail(str(error))

    def _complete(self, endpoint: str, form: bytes) -> str:
        """A server that forgets a ticket gets the job again, a few times."""
        for _ in range(_MOST_SUBMISSIONS):
            state = self._state(endpoint, form)
            while state.status == "RATELIMIT":
                self._wait("it limits how much one user may ask")
                state = self._state(endpoint, form)
            ticket = state.ticket
            while state.status in ("PENDING", "RUNNING", "RATELIMIT") and ticket:
                self._wait(f"the job was still {state.status.lower()}")
                state = self._state(f"ticket/{ticket}", None)
            if state.status == "COMPLETE" and ticket:
                return ticket
            if state.status == "ERROR":
                raise JobError(f"{self.host} could not search for this sequence")
            if state.status == "MAINTENANCE":
                raise ServerError(f"{self.host} is down for maintenance; run the same command again later")
            self._wait("it lost the job")
        raise ServerError(f"{self.host} keeps losing the job; run the same command again later")

    def _state(self, path: str, form: bytes | None) -> _State:
        try:
            reply = json.loads(self._request(path, form, _MOST_STATE_BYTES))
            ticket, self.failures = str(reply.get("id", "")), 0
            return _State(str(reply["status"]), ticket if _TICKET.fullmatch(ticket) else "")
        except (ValueError, KeyError, AttributeError, RecursionError):
            raise ServerError(f"{self.host} does not answer as ColabFold's MMseqs2 server does") from None

    def _request(self, path: str, form: bytes | None, most_bytes: int) -> bytes:
        while True:
            try:
                with self.opener.open(f"{self.url}/{path}", form, SILENCE) as response:
                    content = self._read(response, most_bytes)
            except urllib.error.HTTPError as error:
                error.close()
                if error.code in _BUSY:
                    asked = error.headers.get("Retry-After", "")
                    self._wait(f"it was busy (HTTP {error.code})", float(asked) if asked.isdecimal() else 0)
                elif error.code >= http.client.INTERNAL_SERVER_ERROR:
                    self._fail(f"HTTP {error.code}")
                else:
                    raise ServerError(f"{self.host} answered with HTTP {error.code}; check the address") from None
            except (OSError, http.client.HTTPException) as error:
                self._fail(str(getattr(error, "reason", error)))
            else:
                return content

    def _read(self, response: http.client.HTTPResponse, most_bytes: int) -> bytes:
        content = bytearray()
        while piece := response.read1(1 << 20):
            content += piece
            if len(content) > most_bytes:
                raise ServerError(f"the reply of {self.host} is over {most_bytes:,} bytes, which is the limit")
            self._require_time(0, "its reply was too slow")
        if response.length:
            raise http.client.IncompleteRead(b"", response.length)
        return bytes(content)

    def _fail(self, cause: str) -> None:
        self.failures += 1
        if self.failures >= _MOST_FAILURES:
            raise ServerError(f"{self.host} failed {self.failures} times in a row: {cause}")
        self._wait(cause)

    def _wait(self, cause: str, at_least: float = 0) -> None:
        pause, self.pause = max(self.pause, at_least), min(_SLOWING * self.pause, LONGEST_PAUSE)
        self._require_time(pause, cause)
        time.sleep(pause)

    def _require_time(self, seconds: float, cause: str) -> None:
        if time.monotonic() + seconds > self.deadline:
            raise ServerError(
                f"gave up on {self.host} after {self.minutes:g} minutes: {cause}; run the same command again later"
            )
