"""The pair stage for prediction: the same layers, run in place on bands of the map.

Three maps are allocated once and every other tensor is band-sized, so memory stays near 1.3 kB a pair and the work
stays in the processor's cache.
"""

import math
from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_hooks.features import PAIR_BINS
from rawmsa_plugin.networks.coupling import outer_product
from rawmsa_plugin.networks.joint import winograd
from rawmsa_plugin.networks.joint.pair_blocks import SYMMETRIC, PairBlock, PairReadout
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.rows import PairRows

PAIRS_IN_A_BAND = {"cpu": 3072, "cuda": 1 << 20}
_kernels: WeakKeyDictionary[nn.Conv2d, tuple[int, Tensor]] = WeakKeyDictionary()


def _bands(like: Tensor, height: int, width: int, multiple: int = 1) -> Iterator[slice]:
    count = math.ceil(height * width / PAIRS_IN_A_BAND[like.device.type])
    step = math.ceil(height / count / multiple) * multiple
    return (slice(start, min(start + step, height)) for start in range(0, height, step))


def band_bytes(device: torch.device, length: int) -> int:
    """About what the tensors of one band and the transformed kernels take."""
    return 6000 * min(max(PAIRS_IN_A_BAND[device.type], winograd.TILE * length), length**2) + (100 << 20)


def encode_rows(encoder: PairEncoder, rows: PairRows, pair: Tensor) -> None:
    """Fill `pair`, 1 x L x L x width, with the features that come from the rows."""
    length, letters = rows.white.shape[2:]
    strength = torch.empty(1, length, length, device=pair.device)
    mirrored = encoder.coupling.weight.unflatten(1, (letters, letters)).mT.flatten(1)
    for band in _bands(pair, length, length // 2 + 1):  # the product is symmetric, so only its upper half is computed
        right = slice(band.start, None)
        product = outer_product(rows.white[:, :, band], rows.white[:, :, right])
        pair[:, right, band] = F.linear(product, mirrored).transpose(1, 2)
        pair[:, band, right] = encoder.coupling(product)
        norms = torch.linalg.vector_norm(product.float(), dim=-1)
        strength[:, right, band], strength[:, band, right] = norms.mT, norms
    gain, scalars = encoder.summarise(strength, strength.new_ones(()), rows.depth)
    for band in _bands(pair, length, length):
        covariance = outer_product(rows.embedded[:, :, band], rows.embedded)
        pair[:, band] = encoder.of_rows(pair[:, band], covariance, gain[:, band], scalars[:, band])


def add_residues(encoder: PairEncoder, single: Tensor, pair: Tensor) -> None:
    """Add to `pair` the features that come from the two residues."""
    sides = encoder.sides(encoder.norm(single))
    for band in _bands(pair, *pair.shape[1:3]):
        pair[:, band] += encoder.of_residues(sides[:, band], sides)


def run_blocks(blocks: list[PairBlock], pair: Tensor) -> None:
    """Pass `pair` through the blocks, in place."""
    length, width, hidden = pair.shape[1], pair.shape[-1], blocks[0].triangle.out.in_features
    scratch = pair.new_empty(max(width, 2 * hidden), length, length)
    inner, edges = scratch[:width].view(length, length, width), scratch[: 2 * hidden]
    paths = pair.new_empty(hidden, length, length)
    for block in blocks:
        for rows, found in _convolve(block.conv1, pair[0], block.norm):
            inner[rows] = F.gelu(found.add_(block.conv1.bias))  # type: ignore[arg-type]
        for rows, found in _convolve(block.conv2, inner, lambda x: x):
            pair[0, rows].add_(found)
        triangle = block.triangle
        for band in _bands(pair, length, length):
            edges[:, band] = triangle.edges_of(triangle.norm(pair[:, band]))[0]
        a, b, c, d = edges.chunk(4)
        torch.bmm(a, b.mT, out=paths[: hidden // 2])
        torch.bmm(c.mT, d, out=paths[hidden // 2 :])
        for band in _bands(pair, length, length):
            pair[:, band].addcmul_(*triangle.update(triangle.norm(pair[:, band]), paths[None, :, band]))


def _convolve(conv: nn.Conv2d, image: Tensor, prepare: Callable[[Tensor], Tensor]) -> Iterator[tuple[slice, Tensor]]:
    """Yield rows of `conv(prepare(image))`, without the bias. Rows a dilation apart form an undilated image."""
    length, dilation = len(image), conv.dilation[0]
    fast = image.dtype == torch.float32 and image.is_cpu
    tile = winograd.TILE if fast else 1
    width = math.ceil(length / (tile * dilation)) * tile * dilation
    for phase in range(min(dilation, length)):
        source = image[phase::dilation]
        for band in _bands(image, len(source), width, tile):
            top, bottom, height = max(band.start - 1, 0), min(band.stop + 1, len(source)), band.stop - band.start
            above = top - band.start + 1
            below = math.ceil(height / tile) * tile + 2 - above - (bottom - top)
            padded = F.pad(prepare(source[top:bottom]), (0, 0, dilation, width - length + dilation, above, below))
            if fast:
                found = winograd.convolve(padded, _winograd_kernel(conv), dilation)
            else:
                found = F.conv2d(padded[None].permute(0, 3, 1, 2), conv.weight, dilation=(1, dilation))[0].permute(
                    1, 2, 0
                )
            yield slice(phase + band.start * dilation, phase + band.stop * dilation, dilation), found[:height, :length]


def _winograd_kernel(conv: nn.Conv2d) -> Tensor:
    version = conv.weight._version  # counts in-place changes, such as an optimiser's
    if _kernels.get(conv, (None,))[0] != version:
        _kernels[conv] = version, winograd.transform_kernel(conv.weight)
    return _kernels[conv][1]


def read_out(readout: PairReadout, pair: Tensor, single: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    """Return L x L x classes logits by head, in float32, and the residue features that have read the map."""
    length = pair.shape[1]
    logits = {name: torch.empty(length, length, bins, device=pair.device) for name, bins in PAIR_BINS.items()}
    gates = pair.new_empty(1, length, length, readout.gates.out_features)
    for band in _bands(pair, length, length):
        found, gates[:, band] = readout.read(pair[:, band])
        for name, part in found.items():
            logits[name][band] = part[0]
    return logits, readout.gather(gates, single)


def to_probabilities(logits: dict[str, Tensor]) -> None:
    """Turn pair logits into probabilities, in place. The diagonal, which no loss reaches, is set to bin 0."""
    for name, values in logits.items():
        for band in _bands(values, *values.shape[:2]):
            if name in SYMMETRIC:
                right = slice(band.start, None)
                found = ((values[band, right] + values[right, band].transpose(0, 1)) / 2).softmax(-1)
                values[right, band], values[band, right] = found.transpose(0, 1), found
            else:
                values[band] = values[band].softmax(-1)
        values.diagonal().zero_()[0] = 1
