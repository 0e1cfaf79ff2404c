"""Row similarity, row selection and domains."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import sampled_from

from rawmsa_plugin.msa.domains import split_domains
from rawmsa_plugin.msa.rows import choose_rows, distinct_rows, diverse_rows, without_fragments
from rawmsa_plugin.msa.similarity import effective_depth, overlap, overlap_by_products
from rawmsa_plugin.msa.tokens import GAP, PAD, tokenize


def family(seed, rows=60, length=70, change=0.5):
    rng = np.random.default_rng(seed)
    tokens = np.tile(rng.integers(GAP, size=length, dtype=np.uint8), (rows, 1))
    changed = rng.random(tokens.shape) < change
    changed[0] = False
    return np.where(changed, rng.integers(GAP, size=tokens.shape, dtype=np.uint8), tokens)


def joined(first, second):
    hits = [
        np.pad(part[1:], ((0, 0), pad), constant_values=GAP)
        for part, pad in ((first, (0, second.shape[1])), (second, (first.shape[1], 0)))
    ]
    return np.vstack([np.r_[first[0], second[0]], *hits])


@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=70), elements=sampled_from([0, 3, 16, 19, GAP, PAD]))
)
def test_both_ways_of_counting_are_exact(tokens):
    shared = (tokens[:, None] < GAP) & (tokens < GAP)
    expected = (shared & (tokens[:, None] == tokens)).sum(-1), shared.sum(-1)
    for count in (overlap, overlap_by_products):
        np.testing.assert_array_equal(np.concatenate(count(torch.from_numpy(tokens)[None])), expected)


def test_counting_is_exact_past_half_precision():
    assert overlap_by_products(torch.zeros(1, 1, 4099, dtype=torch.uint8)).same.item() == 4099


def test_shared_gaps_are_no_likeness():
    assert effective_depth(joined(family(0), family(1, length=600))) == 119


def test_near_copies_count_once():
    assert effective_depth(family(0, change=0.03)) == 1


def test_unrelated_rows_are_dropped_even_if_they_agree_with_each_other():
    tokens = family(0)
    kept = choose_rows(np.vstack([tokens, family(1, rows=200)]), 1000, quick=False)
    np.testing.assert_array_equal(kept[:60], tokens)
    assert len(kept) < 60 + 0.05 * 200


def test_real_rows_are_kept(alignment):
    tokens = distinct_rows(tokenize(alignment.letters))
    assert (
        len(choose_rows(tokens, 1000, quick=False)) == len(tokens) == len({row.tobytes() for row in alignment.letters})
    )


def test_fragments_are_kept_only_where_little_else_is():
    tokens = family(0)
    for row in range(20, 60):
        tokens[row, (np.arange(70) + 2 * row) % 70 >= 15] = GAP
    assert len(without_fragments(tokens, enough=10)) == 20
    assert len(without_fragments(tokens, enough=30)) == 60


def test_a_subset_prefers_variety_to_rank():
    varied = family(0, rows=20)
    kept = diverse_rows(np.vstack([family(0, rows=500, change=0.03), varied[1:]]), 20)
    np.testing.assert_array_equal(kept, varied)


def test_domains_are_cut_where_their_hits_end():
    assert split_domains(joined(family(0), family(1, length=90))) == [slice(0, 70), slice(70, 160)]


@pytest.mark.parametrize("tail", [0, 30])
def test_one_domain_stays_whole_with_its_tail(alignment, tail):
    tokens = np.pad(tokenize(alignment.letters), ((0, 0), (0, tail)), constant_values=GAP)
    assert split_domains(tokens) == [slice(0, 147 + tail)]
