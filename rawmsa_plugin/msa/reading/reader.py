"""Read whatever a user gives as an alignment, and name it in errors."""

import os
from dataclasses import replace
from pathlib import Path

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_plugin._util.streams import naming
from rawmsa_plugin.msa.reading.alphafold3 import JSON_START
from rawmsa_plugin.msa.reading.bundles import from_alphafold3, from_folder, from_reply
from rawmsa_plugin.msa.reading.folders import folder_name
from rawmsa_plugin.msa.reading.letters import residues_of
from rawmsa_plugin.msa.reading.plain import part_with, read_text, text_of
from rawmsa_plugin.msa.reading.query import Wanted
from rawmsa_plugin.msa.reading.server_reply import is_archive, unpack
from rawmsa_plugin.msa.reading.sources import Source, open_source


def read_target(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> Target:
    """Read the alignment of one chain, or a ColabFold complex with its pairing and its numbers of copies.

    Parameters
    ----------
    source
        A path (``-`` is standard input), an open file, a file's content, a lone sequence in upper case, a list of
        rows, an N x L array of letters or of their ASCII codes, or a biotite alignment or sequence. The path may also
        be that of AlphaFold 3's JSON, of a server's tar.gz, or of AlphaFold 2's output folder.
    query
        The title or the name of the query's row. By default the query is the first row that is not an annotation.
    sequence
        The query's sequence. The row, or the chain of a complex, that has it is read; if none has, that is an error.
    format
        One of `FORMATS`, to overrule what the content suggests.

    Examples
    --------
    >>> read_target("#4,3\\t1,2\\n>101\\t102\\nMKVLHEW\\n").copies
    (1, 2)
    """
    if isinstance(source, Target):
        return source
    if isinstance(source, Alignment) and query is None and sequence is None:
        return Target(chains=(source,))
    wanted = Wanted(
        None if query is None else query.strip().removeprefix(">").encode(errors="surrogateescape"),
        None if sequence is None else residues_of(sequence.encode()),
    )
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112, since it may be a long text
        with naming(source):
            return _named(part_with(from_folder(Path(source), wanted), wanted), folder_name(Path(source)))
    opened = open_source(source)
    with naming(opened.label), text_of(opened.stream) as text:
        if JSON_START.match(text.head):
            target = from_alphafold3(text.whole(), Path(opened.label).parent if opened.file_name else Path())
            return _named(part_with(target, wanted), target.name)
        if is_archive(text.head):
            if not opened.file_name:
                raise InputError("an archive must be given as a file")
            with Path(opened.label).open("rb") as archive:
                return _named(part_with(from_reply(unpack(archive), wanted), wanted), opened.file_name)
        return read_text(text, wanted, format, opened.file_name)


def _named(target: Target, name: str | None) -> Target:
    if not name:
        return target
    names = [f"{name}.chain{place + 1}" for place in range(len(target.chains))] if len(target.chains) > 1 else [name]
    return replace(
        target,
        name=name,
        chains=tuple(replace(chain, name=own) for chain, own in zip(target.chains, names, strict=True)),
    )


def read_alignments(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> list[Alignment]:
    """Read an alignment: one item for a single chain, or one for each chain of a ColabFold complex.

    Parameters
    ----------
    source, query, sequence, format
        As for `read_target`.

    Examples
    --------
    >>> [chain.sequence for chain in read_alignments("#4,3\\t1,1\\n>101\\t102\\nMKVLHEW\\n")]
    ['MKVL', 'HEW']
    """
    return list(read_target(source, query=query, sequence=sequence, format=format).chains)


def read_alignment(
    source: Source, *, query: str | None = None, sequence: str | None = None, format: str | None = None
) -> Alignment:
    """Read the alignment of one chain.

    Parameters
    ----------
    source, query, sequence, format
        As for `read_target`.

    Examples
    --------
    >>> alignment = read_alignment("examples/data/csde.a3m")
    >>> alignment.name, alignment.depth, alignment.length
    ('CsdE', 69, 147)
    """
    first, *others = read_alignments(source, query=query, sequence=sequence, format=format)
    if others:
        raise InputError(f"this is a complex of {1 + len(others)} chains, where the alignment of one chain is needed")
    return first


def read_sequence(source: Source) -> Alignment:
    """Read a file that must hold exactly one sequence."""
    alignment = read_alignment(source)
    if alignment.depth > 1:
        raise InputError(f"{source!s}: there are {alignment.depth} sequences, where one query is expected")
    return alignment
