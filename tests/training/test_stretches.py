import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rawmsa_hooks.alignment import GAP
from rawmsa_plugin.training.batches import IGNORE, collate
from rawmsa_plugin.training.losses import labels_for
from rawmsa_plugin.training.rows import uncover_an_end
from rawmsa_plugin.training.stretches import ADDED, add_stretches

GENERATORS = st.integers(0, 10**6).map(np.random.default_rng)


@given(rng=GENERATORS, room=st.integers(0, 80))
def test_added_stretches_leave_the_chain_whole(chain, rng, room):
    longer = add_stretches(chain, room, rng)
    own = np.array(list(longer.ss8)) != ADDED
    assert longer.alignment.length <= chain.alignment.length + room
    assert GAP not in longer.alignment.letters[0]
    assert longer.ss8.replace(ADDED, "") == chain.ss8
    np.testing.assert_array_equal(longer.alignment.letters[:, own], chain.alignment.letters)
    np.testing.assert_array_equal(longer.backbone[own], chain.backbone)
    np.testing.assert_array_equal(longer.asa[own], chain.asa)


def test_added_residues_are_labelled_exposed_coil_of_unknown_place(chain):
    batch = collate([add_stretches(chain, 40, np.random.default_rng(seed)) for seed in range(4)])
    labels = labels_for(batch, ["dist"])
    assert batch.added.any()
    for head, label in (("loose", 1), ("ss3", 2), ("rsa4", 3), ("backbone_phi", IGNORE), ("dist", IGNORE)):
        assert (labels[head][batch.added] == label).all()


@given(rng=GENERATORS)
def test_uncovering_only_blanks_one_end_of_the_hits(chain, rng):
    letters = chain.alignment.letters
    changed = (uncovered := uncover_an_end(letters, rng)) != letters
    assert (uncovered[changed] == GAP).all()
    assert not changed[0].any()
    assert not all(half.any() for half in np.array_split(changed, 2, axis=1))
