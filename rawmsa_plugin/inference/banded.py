"""The pair stage for prediction: the same layers, run in place on bands of the map.

Three maps are allocated once and every other tensor is band-sized, so memory stays near 1.3 kB a pair.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import cast
from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from rawmsa_hooks.chains import chain_spans
from rawmsa_hooks.scales import PAIR_BINS
from rawmsa_plugin.inference import winograd
from rawmsa_plugin.inference.bands import Bands
from rawmsa_plugin.networks.coupling import outer_product
from rawmsa_plugin.networks.joint.pair_blocks import SYMMETRIC, PairBlock, PairReadout, Triangle
from rawmsa_plugin.networks.joint.pair_encoder import PairEncoder
from rawmsa_plugin.networks.joint.rows import PairRows

_kernels: WeakKeyDictionary[nn.Conv2d, tuple[int, Tensor]] = WeakKeyDictionary()


class BandedKernels:
    """The pair stage of one alignment, in place and without gradients.

    In a complex, the map of each two chains is convolved as an image of its own, so nothing leaks across a junction.
    """

    def __init__(self, bands: Bands, chain_lengths: Sequence[int] = ()) -> None:
        self.bands, self.chains = bands, chain_spans(chain_lengths or [bands.length])
        self._scratch: tuple[Tensor, Tensor] | None = None

    def encode(self, encoder: PairEncoder, rows: PairRows, single: Tensor) -> Tensor:
        return _encode(self.bands, encoder, rows, single)

    def update(self, block: PairBlock, pair: Tensor) -> Tensor:
        length, width, hidden = pair.shape[1], pair.shape[-1], block.triangle.out.in_features
        if self._scratch is None:
            self._scratch = (
                pair.new_empty(max(width, 2 * hidden), length, length),
                pair.new_empty(hidden, length, length),
            )
        shared, paths = self._scratch  # the first holds the inner convolution, and then the triangle's edges
        inner = shared[:width].view(length, length, width)
        for rows, columns in itertools.product(self.chains, repeat=2):
            _convolutions(self.bands, block, pair[0, rows, columns], inner[rows, columns])
        _triangle(self.bands, block.triangle, pair, shared[: 2 * hidden], paths)
        return pair

    def read_out(self, readout: PairReadout, pair: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        self._scratch = None  # to make room for the logits
        return _read_out(self.bands, readout, pair)


def _encode(bands: Bands, encoder: PairEncoder, rows: PairRows, single: Tensor) -> Tensor:
    length, letters = rows.white.shape[2:]
    dtype = torch.bfloat16 if bands.half else torch.float32
    pair = single.new_empty(1, length, length, encoder.coupling.out_features, dtype=dtype)
    strength = single.new_empty(1, length, length)
    mirrored = encoder.coupling.weight.unflatten(1, (letters, letters)).mT.flatten(1)

    def couple(band: slice) -> None:  # the product is symmetric, so only its upper half is computed
        right = slice(band.start, None)
        product = outer_product(rows.white[:, :, band], rows.white[:, :, right])
        pair[:, right, band] = F.linear(product, mirrored).transpose(1, 2)
        pair[:, band, right] = encoder.coupling(product)
        norms = torch.linalg.vector_norm(product.float(), dim=-1)
        strength[:, right, band], strength[:, band, right] = norms.mT, norms

    def finish(band: slice) -> None:
        covariance = outer_product(rows.embedded[:, :, band], rows.embedded)
        found = encoder.of_rows(pair[:, band], covariance, gain[:, band], scalars[:, band])
        pair[:, band] = found.add_(encoder.of_residues(sides[:, band], sides))

    bands.over_rows(couple)
    gain, scalars = encoder.summarise(strength, strength.new_ones(()), rows.depth, rows.positions)
    sides = encoder.sides(encoder.norm(single))
    bands.over_rows(finish)
    return pair


def _convolutions(bands: Bands, block: PairBlock, pair: Tensor, inner: Tensor) -> None:
    bias = cast(Tensor, block.conv1.bias).detach().to(pair.dtype)

    def activate(rows: slice, found: Tensor) -> None:
        torch.ops.aten.gelu_(torch.add(found, bias, out=inner[rows]))

    _convolve(bands, block.conv1, pair, block.norm, activate)
    _convolve(bands, block.conv2, inner, lambda x: x, lambda rows, found: pair[rows].add_(found))


def _triangle(bands: Bands, triangle: Triangle, pair: Tensor, edges: Tensor, paths: Tensor) -> None:
    bands.over_rows(lambda band: edges[:, band].copy_(triangle.edges_of(triangle.norm(pair[:, band]))[:, 0]))
    (a, b, c, d), (outgoing, incoming) = edges.chunk(4), paths.chunk(2)
    shares = math.ceil(bands.threads / 2)
    products = [
        part
        for whole in ((a, b.mT, outgoing), (c.mT, d, incoming))
        for part in zip(*(x.chunk(shares) for x in whole), strict=True)
    ]
    bands.run(lambda part: torch.bmm(part[0], part[1], out=part[2]), products)
    bands.over_rows(
        lambda band: pair[:, band].addcmul_(*triangle.update(triangle.norm(pair[:, band]), paths[:, None, band]))
    )


def _convolve(
    bands: Bands,
    conv: nn.Conv2d,
    image: Tensor,
    prepare: Callable[[Tensor], Tensor],
    store: Callable[[slice, Tensor], object],
) -> None:
    """Give `store` the rows of `conv(prepare(image))`, without the bias. Rows a dilation apart form a plain image."""
    length, dilation = image.shape[1], conv.dilation[0]
    kernel = _winograd_kernel(conv) if image.dtype == torch.float32 and image.is_cpu else None
    tile = 1 if kernel is None else winograd.TILE
    width = math.ceil(length / (tile * dilation)) * tile * dilation

    def work(item: tuple[int, slice]) -> None:
        phase, band = item
        source, height = image[phase::dilation], band.stop - band.start
        rows, above = source[max(band.start - 1, 0) : band.stop + 1], int(band.start == 0)
        below = math.ceil(height / tile) * tile + 2 - above - len(rows)
        padded = F.pad(prepare(rows), (0, 0, dilation, width - length + dilation, above, below))
        if kernel is None:
            found = F.conv2d(padded[None].permute(0, 3, 1, 2), conv.weight, dilation=(1, dilation))[0].permute(1, 2, 0)
        else:
            found = winograd.convolve(padded, kernel, dilation)
        store(slice(phase + band.start * dilation, phase + band.stop * dilation, dilation), found[:height, :length])

    heights = [len(range(phase, len(image), dilation)) for phase in range(dilation)]
    bands.run(
        work,
        [(phase, band) for phase, height in enumerate(heights) for band in bands.cut(height, width, tile, dilation)],
    )


def _winograd_kernel(conv: nn.Conv2d) -> Tensor:
    version = conv.weight._version  # counts in-place changes, such as an optimiser's
    if _kernels.get(conv, (None,))[0] != version:
        _kernels[conv] = version, winograd.transform_kernel(conv.weight)
    return _kernels[conv][1]


def _read_out(bands: Bands, readout: PairReadout, pair: Tensor) -> tuple[dict[str, Tensor], Tensor]:
    shape = pair.shape[:3]
    logits = {name: pair.new_empty(*shape, bins, dtype=torch.float32) for name, bins in PAIR_BINS.items()}
    gates = pair.new_empty(*shape, readout.gates.out_features, dtype=torch.float32)

    def read(band: slice) -> None:
        found, gates[:, band] = readout.read(pair[:, band])
        for name, part in found.items():
            logits[name][:, band] = part

    def symmetrise(band: slice) -> None:
        right = slice(band.start, None)
        for name in SYMMETRIC:
            values = logits[name][0]
            mean = values[band, right].add(values[right, band].transpose(0, 1)).div_(2)
            values[right, band], values[band, right] = mean.transpose(0, 1), mean

    bands.over_rows(read)
    bands.over_rows(symmetrise)
    return logits, gates
