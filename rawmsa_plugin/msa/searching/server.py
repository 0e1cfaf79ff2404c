"""Alignments from ColabFold's MMseqs2 server (Mirdita et al., 2022), each asked for once and then kept."""

import gzip
import hashlib
import logging
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from rawmsa_hooks import Alignment, InputError, RawMsaError, Target
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin.msa.merging import pairing_by_row, with_paired_rows
from rawmsa_plugin.msa.reading.server_reply import PAIRED_FILE, UNPAIRED_FILES, blocks_by_query
from rawmsa_plugin.msa.searching.engines import alignment_from
from rawmsa_plugin.msa.searching.tickets import FIRST_NAME, Job, JobError, ServerError, check_address

PUBLIC_SERVER, CACHE_VARIABLE = "https://api.colabfold.com", "RAWMSA_CACHE"
_SEQUENCES_A_JOB, _MOST_REFUSALS = 20, 3
logger = logging.getLogger(__name__)


class Server:
    """One job is under way at a time. Once the server has failed as a whole, it is asked nothing more."""

    def __init__(self, url: str, minutes: float) -> None:
        self.url = self.fingerprint = check_address(url)
        self.minutes, self.cache = minutes, Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("rawmsa")) / "server"
        self._failure: ServerError | None = None
        self._refusals, self._announced = 0, False

    def align(self, sequences: Sequence[str]) -> Iterator[Alignment | RawMsaError]:
        missing = [each for each in sequences if self._stored("env", [each]) is None]
        errors: dict[str, RawMsaError] = {}
        for sequence in sequences:
            if missing and sequence == missing[0]:
                errors |= self._fetch_chains(missing[:_SEQUENCES_A_JOB])
                del missing[:_SEQUENCES_A_JOB]
            yield (
                errors[sequence]
                if sequence in errors
                else self._checked(sequence, self._stored("env", [sequence]) or [])
            )

    def pair(self, chains: Sequence[Alignment]) -> Target:
        sequences = [chain.sequence for chain in chains]
        texts = self._stored("pairgreedy", sequences)
        is_new = texts is None
        if texts is None:
            replies = self._ask("ticket/pair", "pairgreedy", sequences, [PAIRED_FILE])
            texts = [b"".join(each) for each in replies]
        paired = [self._checked(sequence, [text]) for sequence, text in zip(sequences, texts, strict=True)]
        target = with_paired_rows(chains, paired, pairing_by_row(paired))
        if is_new:
            self._store("pairgreedy", sequences, texts)
        return target

    def _fetch_chains(self, sequences: Sequence[str]) -> dict[str, RawMsaError]:
        """Store what the server finds, and return the errors. A job that it cannot do is halved, to find the cause."""
        try:
            replies = self._ask("ticket/msa", "env", sequences, UNPAIRED_FILES)
        except JobError as error:
            if len(sequences) == 1:
                return {sequences[0]: error}
            return self._fetch_chains(sequences[: len(sequences) // 2]) | self._fetch_chains(
                sequences[len(sequences) // 2 :]
            )
        except ServerError as error:
            return dict.fromkeys(sequences, error)
        errors: dict[str, RawMsaError] = {}
        for sequence, texts in zip(sequences, replies, strict=True):
            try:
                self._checked(sequence, texts)
                self._store("env", [sequence], texts)
            except JobError as error:
                errors[sequence] = error
        return errors

    def _ask(self, endpoint: str, mode: str, sequences: Sequence[str], files: Sequence[str]) -> list[list[bytes]]:
        """For each sequence, its blocks of these files."""
        if self._failure:
            raise self._failure
        if not self._announced:
            logger.warning("sending sequences to %s; its replies are kept in %s", self.url, self.cache)
            self._announced = True
        try:
            blocks = blocks_by_query(Job(self.url, self.minutes).fetch(endpoint, mode, sequences), files)
        except ServerError as error:
            self._failure = error
            raise
        except JobError:
            self._refusals += len(sequences) == 1
            if self._refusals >= _MOST_REFUSALS:
                self._failure = ServerError(f"{self.url} fails every job; run the same command again later")
            raise
        self._refusals = 0
        return [blocks.get(b"%d" % number, []) for number in range(FIRST_NAME, FIRST_NAME + len(sequences))]

    def _checked(self, sequence: str, texts: Sequence[bytes]) -> Alignment:
        try:
            return alignment_from(sequence, texts or [b""])
        except InputError as error:
            raise JobError(f"the reply of {self.url} is no alignment of this sequence ({error})") from None

    def _path(self, mode: str, sequences: Sequence[str]) -> Path:
        return self.cache / f"{hashlib.sha256(repr((self.url, mode, *sequences)).encode()).hexdigest()}.a3m.gz"

    def _store(self, mode: str, sequences: Sequence[str], texts: Sequence[bytes]) -> None:
        self.cache.mkdir(0o700, parents=True, exist_ok=True)  # the sequences may be secret
        write_whole(self._path(mode, sequences), gzip.compress(b"\0".join(texts), 3))

    def _stored(self, mode: str, sequences: Sequence[str]) -> list[bytes] | None:
        with suppress(FileNotFoundError, EOFError, gzip.BadGzipFile, zlib.error):  # a damaged copy is fetched again
            return gzip.decompress(self._path(mode, sequences).read_bytes()).split(b"\0")
        return None
