"""Give a chain the stretches that crystals leave out: tags, signal peptides, linkers and disordered tails and loops."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rawmsa_hooks.alignment import GAP
from rawmsa_hooks.scales import max_area
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.msa.tokens import BACKGROUND, LETTERS

LOOSE = "~"
"""The state of an added residue, among a chain's DSSP states."""
Letters = NDArray[np.uint8]

# Typical percentages in disordered regions, in the order of LETTERS.
_DISORDERED = np.array([8, 5, 4, 6, 0.7, 5.5, 9.5, 8, 2, 3, 6, 7.5, 1.8, 2, 8.5, 11, 5.8, 0.5, 1.5, 4.5])
_CODES = np.frombuffer(LETTERS.encode(), np.uint8)
_AFFINITY = ("HHHHHH", "HHHHHH", "HHHHHHHH", "HHHHHHHHHH", "WSHPQFEK", "DYKDDDDK", "EQKLISEEDL", "YPYDVPDYA")
_CLEAVAGE = ("", "LVPRGS", "ENLYFQG", "ENLYFQS", "LEVLFQGP", "IEGR", "DDDDK")
_SPACERS = ("", "G", "GS", "GSS", "SSG", "LE", "AS", "GSH", "AAA", "HM", "GGGGS")
_LINKERS = ("GGGGS", "GGS", "GSG", "PT", "PA", "GSAGSAAGSGEF", "G")


def add_stretches(chain: Chain, room: int, rng: np.random.Generator) -> Chain:
    """Add up to `room` loose residues, at the ends and sometimes in a loop, to the query and to some of the rows."""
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


def uncover_an_end(letters: Letters, rng: np.random.Generator) -> Letters:
    """Blank one end of most or all hits. It teaches that a stretch without hits may still be ordered.

    Hits often stop in one column, as they do at an added stretch, or that edge alone would tell the two apart.
    """
    ragged = rng.choice([0, 0, 0, 1, 3])
    reach = int(rng.random() ** 1.5 * letters.shape[1] / 3) + rng.integers(-ragged, ragged + 1, (len(letters), 1))
    blank = (np.arange(letters.shape[1]) < reach) & (rng.random(reach.shape) < rng.uniform(0.8, 1.5))
    blank[0] = False
    return np.where(blank[:, :: rng.choice([1, -1])], np.uint8(GAP), letters)


def _stretch(most: int, first: bool, last: bool, rng: np.random.Generator) -> tuple[Letters, bool]:
    """A stretch of the query, and whether it is natural, so that hits may have their own versions."""

    def pick(options: str | tuple[str, ...], count: int = 1) -> str:
        return "".join(options[index] for index in rng.integers(len(options), size=count))

    def some(options: str, least: int, limit: int) -> str:
        return pick(options, int(rng.integers(least, limit)))

    kind, natural = rng.random(), False
    if kind < 0.25 and (first or last):
        parts = [pick(_SPACERS), pick(_AFFINITY), pick(_SPACERS), pick(_CLEAVAGE), pick(_SPACERS)]
        text = "M" + "".join(parts) if first else "".join(parts[:0:-1])
    elif kind < 0.45 and first:  # a charged start, a hydrophobic core and the A-x-A of the cleavage site
        text = "M" + some("KKKRRNSTFIL", 1, 7) + some("LLLLLLAAAVVIIFFGSCTM", 8, 16) + some("SSAAGPTLVQ", 2, 6)
        text, natural = text + pick("AAAVS") + pick("FLQHSYW") + pick("AAAAGS") + some("AEQDSTK", 0, 5), True
    elif kind > 0.9:
        text = pick(_LINKERS) * int(rng.integers(2, 8))
    else:
        ordinary = rng.random() ** 3
        mean = (1 - ordinary) * _DISORDERED / _DISORDERED.sum() + ordinary * BACKGROUND
        shares = rng.dirichlet(mean * 10 ** rng.uniform(1, 3))
        text = "M" * first + rng.choice(_CODES, rng.integers(min(4, most), most + 1), p=shares).tobytes().decode()
        natural = True
    return np.frombuffer(text[:most].encode(), np.uint8), natural


def _rows(query: Letters, natural: bool, letters: Letters, place: int, rng: np.random.Generator) -> Letters:
    """The stretch in every row. Distant hits keep less of it, and hits end at different places in it."""
    shape, column = (len(letters), 1), np.arange(len(query))
    likeness = (letters == letters[0]).mean(1, keepdims=True) * rng.uniform(0.3, 1.2)
    changed = rng.choice(
        np.r_[query, rng.choice(_CODES, 30, p=_DISORDERED / _DISORDERED.sum())], (*shape[:1], len(query))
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
    return replace(
        chain,
        alignment=alignment,
        ss8=chain.ss8[:place] + LOOSE * count + chain.ss8[place:],
        asa=np.insert(chain.asa, place, areas),
        backbone=np.insert(chain.backbone, [place] * count, np.nan, 0),
    )
