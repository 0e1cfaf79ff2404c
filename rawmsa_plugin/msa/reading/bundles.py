"""Targets that come as several alignments: a server's reply, AlphaFold 3's JSON, or a folder of searches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from rawmsa_hooks import Alignment, InputError, Target
from rawmsa_plugin._util.streams import open_text, uncompressed_name
from rawmsa_plugin.msa.merging import merged, pairing_by_row, with_paired_rows
from rawmsa_plugin.msa.organisms import pairing_by_organism
from rawmsa_plugin.msa.reading.alphafold3 import read_job
from rawmsa_plugin.msa.reading.folders import CHAIN_MAP, FOR_PAIRING, chain_folders, searches_in
from rawmsa_plugin.msa.reading.letters import quoted
from rawmsa_plugin.msa.reading.plain import read_plain
from rawmsa_plugin.msa.reading.query import Wanted
from rawmsa_plugin.msa.reading.server_reply import PAIRED_FILE, UNPAIRED_FILES, blocks_by_query


class _Chain(msgspec.Struct):
    sequence: str


def files_of(source: Path) -> list[Path]:
    """Every file that reading this path reads."""
    if source.is_dir():
        return [path for folder in chain_folders(source) for path in searches_in(folder).values()]
    if uncompressed_name(source).lower().endswith(".json"):
        with open_text(source) as text:
            proteins = read_job(text.read().encode(), source.parent).proteins
        return [source, *(each for protein in proteins for each in protein[2:] if isinstance(each, Path))]
    return [source]


def from_reply(files: Mapping[str, bytes], wanted: Wanted) -> Target:
    """The one query of a reply, or the wanted one; or if the reply pairs them, their complex."""
    unpaired, paired = blocks_by_query(files, UNPAIRED_FILES), blocks_by_query(files, [PAIRED_FILE])
    if not (unpaired or paired):
        raise InputError("there is no sequence: the alignments are empty")
    if len(paired) > 1:
        rows = [_chain(blocks[0]) for blocks in paired.values()]
        chains = [merged([_chain(each) for each in unpaired.get(name, [own[0]])]) for name, own in paired.items()]
        return with_paired_rows(chains, rows, pairing_by_row(rows))
    queries = {name: merged([_chain(each) for each in blocks]) for name, blocks in (unpaired or paired).items()}
    fitting = [
        each for name, each in queries.items() if wanted.fit(name) or wanted.has_sequence(each.sequence.encode())
    ]
    if len(queries) > 1 and not fitting:
        raise InputError(f"there are {len(queries)} queries; choose one with --query, such as {quoted(min(queries))}")
    return Target(chains=((fitting or list(queries.values()))[0],))


def from_alphafold3(text: bytes, folder: Path) -> Target:
    """Rows are paired by organism, as AlphaFold 3 pairs them; or else, in equally deep chains, by their places."""
    job = read_job(text, folder)
    if any(each.unpaired is None and each.paired is None for each in job.proteins):
        raise InputError(
            "a protein has no alignment yet; give the NAME_data.json of a finished search, or use `rawmsa run`"
        )
    unpaired, paired = (
        [_chain(getattr(each, kind) or f">query\n{each.sequence}\n".encode(), each.sequence) for each in job.proteins]
        for kind in ("unpaired", "paired")
    )
    has_paired = any(each.depth > 1 for each in paired)
    rows = paired if has_paired else unpaired
    pairing = pairing_by_organism(rows)
    if not len(pairing) and len({each.depth for each in rows}) == 1:
        pairing = pairing_by_row(rows)
    target = with_paired_rows(unpaired, rows, pairing)
    cautions = (f"{job.others} molecules that are no proteins were left out",) if job.others else ()
    chains = (replace(target.chains[0], cautions=cautions), *target.chains[1:])
    return replace(target, chains=chains, copies=tuple(each.copies for each in job.proteins), name=job.name or "query")


def from_folder(folder: Path, wanted: Wanted) -> Target:
    """The merged searches of each chain. Those of a complex are paired by organism."""
    folders = chain_folders(folder)
    if not folders:
        raise InputError("this folder does not hold the searches of one target, as AlphaFold 2's `msas` does")
    searches = [searches_in(each) for each in folders]
    if searches[0].keys() & {*UNPAIRED_FILES, PAIRED_FILE}:
        return from_reply({name: _content(path) for name, path in searches[0].items()}, wanted)
    found = [{name: _chain(path) for name, path in own.items()} for own in searches]
    chains = [merged(list(own.values())) for own in found]
    paired = [own.get(FOR_PAIRING, chain) for own, chain in zip(found, chains, strict=True)]
    target = with_paired_rows(chains, paired, pairing_by_organism(paired))
    return replace(target, copies=_copies(folders[0].parent / CHAIN_MAP, chains))


def _copies(chain_map: Path, chains: Sequence[Alignment]) -> tuple[int, ...]:
    if not chain_map.is_file():
        return ()
    try:
        sequences = [
            each.sequence for each in msgspec.json.decode(_content(chain_map), type=dict[str, _Chain]).values()
        ]
    except msgspec.DecodeError as error:
        raise InputError(f"{chain_map}: {error}") from None
    return tuple(max(sequences.count(chain.sequence), 1) for chain in chains)


def _content(path: Path) -> bytes:
    with open_text(path) as text:
        return text.read().encode()


def _chain(source: bytes | Path, sequence: str | None = None) -> Alignment:
    return read_plain(source, Wanted(sequence=None if sequence is None else sequence.encode()))
