"""Pair the hits of several chains by the organism that their titles name."""

from collections.abc import Sequence

from rawmsa_hooks import InputError, Target
from rawmsa_plugin.msa.organisms import pairing_by_organism
from rawmsa_plugin.msa.reading import Source, read_alignment


def pair(alignments: Sequence[Source], *, copies: Sequence[int] = (), name: str = "") -> Target:
    """Make a complex of one alignment for each chain.

    Of an organism's hits to a chain, the one most like the query is paired, since the others are mostly paralogues
    with other partners. Organisms are read from ``OX=``, ``TaxID=``, names such as ``CSDE_ECOLI``, or the keys of
    Boltz's and Chai-1's files, whichever pairs the most.

    Parameters
    ----------
    alignments
        For each chain, anything that `read_alignment` takes.
    copies
        How many copies of each chain the complex has.
    name
        By default, the chains' names joined by ``+``.

    Examples
    --------
    >>> first = ">a\\nMKVLH\\n>b OX=9606\\nMRVLH\\n"
    >>> second = ">c\\nEWRSD\\n>d OX=562\\nEWKSD\\n>e OX=9606\\nDWRSD\\n"
    >>> pair([first, second]).pairing.tolist()
    [[1, 2]]
    """
    if isinstance(alignments, str) or len(alignments) < 2:
        raise InputError("pairing needs a list of two or more alignments, one for each chain")
    chains = tuple(read_alignment(each) for each in alignments)
    if len({chain.sequence for chain in chains}) < len(chains):
        raise InputError("two of these chains have the same sequence; give it once, since copies get no interface")
    return Target(chains=chains, pairing=pairing_by_organism(chains), copies=tuple(copies), name=name)
