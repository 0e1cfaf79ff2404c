"""The settings of the `joint` network, as each checkpoint stores them."""

from typing import Annotated

import msgspec

from rawmsa_plugin._util.configs import Amount, Config, Count, Positive, Share, Size


class Calibration(Config, frozen=True, kw_only=True):
    """What makes predicted probabilities come true as often as they say.

    A head's logits are divided by its temperature. From one sequence alone, each long-range pair's probabilities shrink
    by the share `doubt` towards 'beyond 20 A'; that share falls with the square of the effective depth. The scout's
    logits make up the share `quick_scout` of the quick head's. Between chains, a contact's log odds fall by `interface`
    over the square root of the paired depth.
    """

    quick_ss8: Positive = 1.0
    quick_rsa: Positive = 1.0
    ss8: Positive = 1.0
    rsa: Positive = 1.0
    dist: Positive = 1.0
    doubt: Share = 0.0
    quick_scout: Share = 0.6
    interface: Amount = 5.0


class JointConfig(Config, frozen=True, kw_only=True):
    """Widths of the residue features, the pair features and the triangle update, and the numbers of blocks."""

    single: Annotated[int, msgspec.Meta(ge=8, multiple_of=8)] = 256
    pair: Size = 128
    triangle: Annotated[int, msgspec.Meta(ge=2, multiple_of=2)] = 64
    residue_blocks: Count = 8
    pair_blocks: Size = 10
    final_blocks: Count = 2
    dropout: Share = 0.2
    scout: bool = False
    steering: bool = False
    recycling: bool = False
    calibration: Calibration = Calibration()
