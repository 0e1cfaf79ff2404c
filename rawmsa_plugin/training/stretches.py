"""Give a chain the stretches that crystals leave out: tags, signal peptides, linkers and disordered tails and loops."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.scales import max_area
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.msa.tokens import BACKGROUND
from rawmsa_plugin.structures.states import UNKNOWN
from rawmsa_plugin.training.rows import CODES, Letters

ADDED = "~"
"""The state of an added residue, among a chain's DSSP states."""

# Typical percentages in disordered regions, in the order of LETTERS.
_DISORDERED = np.array([8, 5, 4, 6, 0.7, 5.5, 9.5, 8, 2, 3, 6, 7.5, 1.8, 2, 8.5, 11, 5.8, 0.5, 1.5, 4.5])
_TAGS, _SIGNAL_PEPTIDES, _REPEATED_LINKERS = 0.25, 0.2, 0.1  # shares of stretches; the rest are disorder
_N_TERMINAL_TAGS = 0.6
_AFFINITY = ("HHHHHH", "HHHHHH", "HHHHHHHH", "HHHHHHHHHH", "WSHPQFEK", "DYKDDDDK", "EQKLISEEDL", "YPYDVPDYA")
_CLEAVAGE = ("", "LVPRGS", "ENLYFQG", "ENLYFQS", "LEVLFQGP", "IEGR", "DDDDK")
_SPACERS = ("", "G", "GS", "GSS", "SSG", "LE", "AS", "GSH", "AAA", "HM", "GGGGS")
_LINKERS = ("GGGGS", "GGS", "GSG", "PT", "PA", "GSAGSAAGSGEF", "G")


def add_stretches(chain: Chain, room: int, rng: np.random.Generator) -> Chain:
    """Add up to `room` unstructured residues to the query and some rows, at the ends and sometimes in a loop."""
    loops = [place for place in range(1, len(chain.ss8)) if set(chain.ss8[place - 1 : place + 1]) <= set("TSC")]
    places = [place for place in (len(chain.ss8), 0) if rng.random() < 0.6]
    if loops and rng.random() < 0.2:
        places.append(int(rng.choice(loops)))
    for number, place in enumerate(sorted(places, reverse=True)):
        most = room // (len(places) - number)
        query, natural = _stretch(most, place == 0, place == len(chain.ss8), rng)
        chain = _insert(chain, place, _rows(query, natural, chain.alignment.letters, place, rng), rng)
        room -= len(query)
    return chain


def add_tag(chain: Chain, room: int, rng: np.random.Generator) -> Chain:
    """Add a purification tag at one end if it fits, but never before a signal peptide."""
    at_start = rng.random() < _N_TERMINAL_TAGS and "S" not in chain.topology
    query = np.frombuffer(_tag(at_start, rng).encode(), np.uint8)
    if len(query) > room:
        return chain
    place = 0 if at_start else chain.alignment.length
    return _insert(chain, place, _rows(query, False, chain.alignment.letters, place, rng), rng)


def _stretch(most: int, first: bool, last: bool, rng: np.random.Generator) -> tuple[Letters, bool]:
    """A stretch of the query, and whether it is natural, so that hits may have their own versions."""
    kind = rng.random()
    if kind < _TAGS and (first or last):
        text, natural = _tag(first, rng), False
    elif kind < _TAGS + _SIGNAL_PEPTIDES and first:
        text, natural = _signal_peptide(rng), True
    elif kind > 1 - _REPEATED_LINKERS:
        text, natural = _pick(_LINKERS, rng) * int(rng.integers(2, 8)), False
    else:
        text, natural = ("M" if first else "") + _disorder(most, rng), True
    return np.frombuffer(text[:most].encode(), np.uint8), natural


def _pick(options: Sequence[str], rng: np.random.Generator, count: int = 1) -> str:
    return "".join(options[index] for index in rng.integers(len(options), size=count).tolist())


def _tag(at_start: bool, rng: np.random.Generator) -> str:
    parts = [_pick(options, rng) for options in (_SPACERS, _AFFINITY, _SPACERS, _CLEAVAGE, _SPACERS)]
    return "M" + "".join(parts) if at_start else "".join(reversed(parts[1:]))


def _signal_peptide(rng: np.random.Generator) -> str:
    def some(options: str, least: int, limit: int) -> str:
        return _pick(options, rng, int(rng.integers(least, limit)))

    charged, hydrophobic = some("KKKRRNSTFIL", 1, 7), some("LLLLLLAAAVVIIFFGSCTM", 8, 16)
    polar = some("SSAAGPTLVQ", 2, 6)
    cleavage_site = _pick("AAAVS", rng) + _pick("FLQHSYW", rng) + _pick("AAAAGS", rng)
    return "M" + charged + hydrophobic + polar + cleavage_site + some("AEQDSTK", 0, 5)


def _disorder(most: int, rng: np.random.Generator) -> str:
    ordinary = rng.random() ** 3
    mean = (1 - ordinary) * _DISORDERED / _DISORDERED.sum() + ordinary * BACKGROUND
    shares = rng.dirichlet(mean * 10 ** rng.uniform(1, 3))
    return rng.choice(CODES, rng.integers(min(4, most), most + 1), p=shares).tobytes().decode()


def _rows(query: Letters, natural: bool, letters: Letters, place: int, rng: np.random.Generator) -> Letters:
    """The stretch in every row. Distant hits keep less of it, and hits end at different places in it."""
    shape, column = (len(letters), 1), np.arange(len(query))
    likeness = (letters == letters[0]).mean(1, keepdims=True) * rng.uniform(0.3, 1.2)
    changed = rng.choice(
        np.r_[query, rng.choice(CODES, 30, p=_DISORDERED / _DISORDERED.sum())], (*shape[:1], len(query))
    )
    rows = np.where(rng.random(changed.shape) < likeness, query, changed)
    share = rng.choice([0, rng.random() ** 2, 1], p=[0.3, 0.55, 0.15]) if natural else rng.choice([0, 0, 0.02])
    beside = (letters[:, max(place - 8, 0) : place + 8] != GAP).any(1, keepdims=True) | (rng.random() < 0.3)
    reach = rng.uniform(0, len(query), shape) * rng.choice([1, 2, 100]) * (rng.random(shape) < share) * beside
    deleted = np.abs(column - rng.uniform(0, len(query) + 1, shape)) < rng.uniform(-4, 4, shape)
    rows[((column[::-1] if place == 0 else column) >= reach) | deleted] = GAP
    rows[0] = query
    return rows


def _insert(chain: Chain, place: int, rows: Letters, rng: np.random.Generator) -> Chain:
    letters, count = chain.alignment.letters, rows.shape[1]
    alignment = replace(chain.alignment, letters=np.hstack([letters[:, :place], rows, letters[:, place:]]))
    areas = rng.uniform(0.5, 0.95, count) * max_area(rows[0].tobytes().decode())

    def with_inserted(states: str, state: str) -> str:
        return states and states[:place] + state * count + states[place:]

    beside = chain.topology[max(place - 1, 0) :][:1]
    return replace(
        chain,
        alignment=alignment,
        ss8=with_inserted(chain.ss8, ADDED),
        disorder=with_inserted(chain.disorder, "1"),
        topology=with_inserted(chain.topology, beside if beside in ("i", "o") else UNKNOWN),
        asa=np.insert(chain.asa, place, areas),
        backbone=np.insert(chain.backbone, [place] * count, np.nan, 0),
    )
