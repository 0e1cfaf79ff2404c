import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rawmsa_hooks import Prediction, Topology

SEGMENT = "(H{12,}|B{5,})"
FROM_INSIDE, FROM_OUTSIDE = f"i+({SEGMENT}o+{SEGMENT}i+)*({SEGMENT}o+)?", f"o+({SEGMENT}i+{SEGMENT}o+)*({SEGMENT}i+)?"
GRAMMAR = re.compile(f"(S{{10,}}(?=o|i+B))?({FROM_INSIDE}|{FROM_OUTSIDE})")


def sure(states):
    return np.eye(5)[["SHBio".index(each) for each in states]] * 0.95 + 0.01


@given(st.lists(st.tuples(st.sampled_from("SHBio"), st.integers(1, 25)), min_size=1, max_size=8))
def test_any_probabilities_decode_to_a_possible_topology(runs):
    wished = "".join(state * length for state, length in runs)
    states = Topology(topology=sure(wished)).states
    assert len(states) == len(wished)
    assert GRAMMAR.fullmatch(states)
    assert states == wished or not GRAMMAR.fullmatch(wished)


def test_each_chain_may_have_its_own_signal_peptide():
    states = ("S" * 15 + "o" * 10) * 2
    assert (
        Prediction(sequence="A" * 50, chain_lengths=(25, 25), topology=Topology(topology=sure(states))).topology.states
        == states
    )
