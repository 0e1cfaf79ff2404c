"""What ColabFold's MMseqs2 server returns: a tar.gz of A3M files, each with one block for each query."""

import re
import tarfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import IO

from rawmsa_hooks import InputError
from rawmsa_plugin.msa.reading import limits

UNPAIRED_FILES, PAIRED_FILE = ("uniref.a3m", "bfd.mgnify30.metaeuk30.smag30.a3m"), "pair.a3m"
_MOST_MEMBERS = 1000
_TAR_MARK, _MARK_PLACE = b"ustar", 257
Blocks = dict[bytes, list[bytes]]
"""For each query's name, its A3M texts."""


def is_archive(head: bytes) -> bool:
    """Whether the start of an unpacked file is that of a tar archive."""
    return head.startswith(_TAR_MARK, _MARK_PLACE)


def unpack(stream: IO[bytes]) -> dict[str, bytes]:
    """The archive's alignments by their plain names, in memory. No path in it is ever used."""
    files, size = {}, 0
    try:
        with tarfile.open(fileobj=stream) as archive:
            for count, member in enumerate(archive):
                size += member.size
                if size > limits.MAX_WHOLE_BYTES or count > _MOST_MEMBERS:
                    raise InputError(
                        f"the archive unpacks to over {limits.MAX_WHOLE_BYTES >> 30} GB or {_MOST_MEMBERS} files"
                    )
                name = PurePosixPath(member.name).name
                content = archive.extractfile(member) if member.isfile() else None
                if content and name in (*UNPAIRED_FILES, PAIRED_FILE):
                    files[name] = content.read()
            while archive.fileobj.read(1 << 20) and size < limits.MAX_WHOLE_BYTES:  # gzip's checksum is at the very end
                size += 1 << 20
    except (tarfile.TarError, EOFError, zlib.error, OSError) as error:
        raise InputError(f"the archive is damaged or cut short ({error})") from None
    if not files:
        raise InputError(f"the archive holds neither {UNPAIRED_FILES[0]} nor {PAIRED_FILE}, as a server's reply does")
    return files


def blocks_by_query(files: Mapping[str, bytes], names: Iterable[str]) -> Blocks:
    """Cut the files of these names at their NUL bytes. The queries come in the order of their names."""
    blocks: Blocks = {}
    for name in names:
        for block in files.get(name, b"").split(b"\0"):
            title = re.match(rb"\s*>(\S+)", block)
            if title:
                blocks.setdefault(title[1], []).append(block)
    return dict(sorted(blocks.items(), key=lambda item: (len(item[0]), item[0])))
