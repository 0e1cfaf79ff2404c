"""Every restraint in every model, as a table; and what became of the user's own, in words."""

from collections import Counter
from collections.abc import Sequence

from rawmsa_hooks import Prediction
from rawmsa_hooks.restraints import PREDICTED
from rawmsa_plugin._util.tables import table_text
from rawmsa_plugin.checking.agreement import Agreement

_COLUMNS = "model frame residue_i atom_i residue_j atom_j lower upper weight distance status"


def details_table(agreements: Sequence[Agreement], prediction: Prediction) -> str:
    """A complex adds the chains. Known distances add each restraint's source, and whether it is contradicted."""
    numbering = prediction.numbering()
    chains, positions = numbering["chain"].tolist(), numbering["position"].tolist()
    is_complex, rows = len(prediction.chain_lengths) > 1, []
    for agreement in agreements:
        for measured in agreement.distances:
            each, status = measured.restraint, "satisfied" if measured.is_satisfied else "violated"
            (i, atom_i), (j, atom_j) = each.first, each.second
            row = [agreement.model, agreement.frame, positions[i], atom_i, positions[j], atom_j]
            row += [each.lower, each.upper, each.weight, measured.distance, status]
            row += [chains[i], chains[j]] if is_complex else []
            row += [each.source, "yes" if measured.is_contradicted else "no"] if prediction.known else []
            rows.append(row)
    header = _COLUMNS.split()
    header += ["chain_i", "chain_j"] if is_complex else []
    header += ["source", "contradicted"] if prediction.known else []
    return table_text(header, rows)


def known_summaries(agreement: Agreement) -> list[str]:
    """A sentence for each source of known distances."""
    known = [each for each in agreement.distances if each.restraint.source != PREDICTED]
    total = Counter(each.restraint.source for each in known)
    met = Counter(each.restraint.source for each in known if each.is_satisfied)
    doubted = Counter(each.restraint.source for each in known if each.is_contradicted)
    return [
        f"of the {count} distances from {source or 'the caller'}, the model meets {met[source]} "
        f"and misses {count - met[source]}; the prediction contradicts {doubted[source]}"
        for source, count in total.items()
    ]
