"""The settings of the `joint` network, as each checkpoint stores them."""

from dataclasses import dataclass, field

from rawmsa_hooks import InputError
from rawmsa_plugin._util.configs import require_positive


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What makes predicted probabilities come true as often as they say.

    A head's logits are divided by its temperature. From one sequence alone, the share `doubt` of each long-range pair's
    probability moves to 'beyond 20 A'; that share falls with the square of the effective depth. The scout's logits
    make up the share `quick_scout` of the quick head's.
    """

    quick_ss8: float = 1.0
    quick_rsa: float = 1.0
    ss8: float = 1.0
    rsa: float = 1.0
    dist: float = 1.0
    doubt: float = 0.0
    quick_scout: float = 0.6

    def __post_init__(self) -> None:
        require_positive(self, "quick_ss8", "quick_rsa", "ss8", "rsa", "dist")


@dataclass(frozen=True, kw_only=True)
class JointConfig:
    """Widths of the residue features, the pair features and the triangle update, and the numbers of blocks."""

    single: int = 256
    pair: int = 128
    triangle: int = 64
    residue_blocks: int = 8
    pair_blocks: int = 10
    final_blocks: int = 2
    dropout: float = 0.2
    scout: bool = False
    calibration: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        require_positive(self, "single", "pair", "triangle", "pair_blocks")
        if self.single % 8 or self.triangle % 2:
            raise InputError("single must be a multiple of 8, and triangle of 2")
