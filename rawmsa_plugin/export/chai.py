"""Chai-1's table of contacts. A complex also gets the FASTA file and the folder of alignments that go with it."""

import hashlib
import io

from rawmsa_hooks import ExportFormat, ExportRequest, Target
from rawmsa_plugin.export.common import PAIR_NEEDS, about_interface, is_complex, surest, text
from rawmsa_plugin.export.entities import entities, keyed_rows, writes_alignments
from rawmsa_plugin.msa.tokens import LETTERS

_HEADER = (
    "restraint_id,chainA,res_idxA,chainB,res_idxB,connection_type,confidence,"
    "min_distance_angstrom,max_distance_angstrom,comment"
)


def _table(request: ExportRequest) -> str:
    lines = [_HEADER]
    for each in surest(request):
        sites = request.site(each.first.residue), request.site(each.second.residue)
        if all(site.letter in LETTERS for site in sites):  # one letter that Chai-1 does not expect voids every row
            residues = ",".join(f"{site.chain},{site.letter}{site.number}" for site in sites)
            lines.append(f"r{len(lines)},{residues},contact,{each.weight:.3f},0.0,{each.upper:.1f},rawmsa")
    return text(lines)


def _inputs(request: ExportRequest) -> dict[str, str | bytes]:
    if not is_complex(request) and request.prediction.copies == (1,):
        return {}
    chains = [(letter, entity.sequence) for entity in entities(request.prediction) for letter in entity.letters]
    chains.sort(key=lambda chain: (len(chain[0]), chain[0]))  # Chai-1 letters them in the order of the file
    files: dict[str, str | bytes] = {
        ".chai.fasta": text(f">protein|name={letter}\n{sequence}" for letter, sequence in chains)
    }
    if writes_alignments(request):
        target = request.require_target()
        for chain, alignment in enumerate(target.chains):
            name = hashlib.sha256(alignment.sequence.encode()).hexdigest()
            files[f".chai-msas/{name}.aligned.pqt"] = _aligned_parquet(target, chain)
    return files


def _aligned_parquet(target: Target, chain: int) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = keyed_rows(target, chain)
    columns = {
        "sequence": [row.letters for row in rows],
        "source_database": ["query"] + ["uniref90"] * (len(rows) - 1),  # it must be one that Chai-1 knows
        "pairing_key": [str(row.key or "") for row in rows],
        "comment": [row.title for row in rows],
    }
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def _caution(request: ExportRequest) -> str | None:
    if is_complex(request):
        return about_interface(request)
    return "Chai-1 was trained on contacts between chains, and may ignore these; see `rawmsa check`"


FORMATS = (
    ExportFormat(
        name="chai",
        suffix=".chai.csv",
        description="Chai-1 contact restraints",
        needs=PAIR_NEEDS,
        render=_table,
        reach=30.0,
        extra_files=_inputs,
        caution=_caution,
        complexes=True,
    ),
)
