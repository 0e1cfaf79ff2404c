"""The `regions` network: disorder, signal peptides and membrane topology, at a cost linear in length."""

import torch
import torch.nn.functional as F
from msgspec.structs import replace
from torch import Tensor, nn

from rawmsa_plugin._util.configs import Config, Count, Positive, Share, Size
from rawmsa_plugin.msa.tokens import GAP, PAD
from rawmsa_plugin.networks.base import Network
from rawmsa_plugin.networks.heads import REGION_HEADS
from rawmsa_plugin.networks.joint.network import JointNetwork
from rawmsa_plugin.networks.joint.residues import ResidueStack
from rawmsa_plugin.networks.joint.rows import RowEncoder
from rawmsa_plugin.networks.layers import Heads, one_hot, residue_blocks

_END_REACH = 20  # residues over which the signal of a chain's end fades
_PSEUDO_FREQUENCY = 0.02
_COLUMN_FEATURES = PAD + 2 * GAP + 1 + 2  # the query, frequencies and their logarithms, gaps, and the two ends


class RegionsCalibration(Config, frozen=True, kw_only=True):
    """Each head's logits are divided by its temperature, and then each class's offset is added."""

    disorder: Positive = 1.0
    disorder_offsets: tuple[float, float] = (0.0, 0.0)
    topology: Positive = 1.0
    topology_offsets: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)


class RegionsConfig(Config, frozen=True, kw_only=True):
    """`single` and `trunk_dilations` describe the layers taken from `joint`. A dilation of 0 is a recurrent block."""

    single: Size = 256
    trunk_dilations: tuple[Size, ...] = ()
    width: Size = 96
    dilations: tuple[Count, ...] = (1, 2, 4, 0, 8, 1)
    members: Size = 1
    dropout: Share = 0.2
    trunk_dropout: Share = 0.3
    calibration: RegionsCalibration = RegionsCalibration()


class _Member(nn.Module):
    """One reader of the columns and of the trunk's residue features."""

    def __init__(self, config: RegionsConfig) -> None:
        super().__init__()
        self.embed_columns = nn.Linear(_COLUMN_FEATURES, config.width)
        self.embed_trunk = nn.Sequential(nn.Dropout(config.trunk_dropout), nn.Linear(config.single, config.width))
        self.blocks = residue_blocks(config.width, config.dilations, config.dropout)
        self.head = Heads(config.width, REGION_HEADS)

    def forward(self, columns: Tensor, trunk: Tensor, mask: Tensor) -> dict[str, Tensor]:
        single = self.embed_columns(columns) + self.embed_trunk(trunk)
        for block in self.blocks:
            single = block(single.float(), mask)
        return self.head.logits(single)


class RegionsNetwork(Network):
    """A frozen copy of `joint`'s row encoder and residue blocks, which know about structure, and small readers of it.

    The copy is its own, so that further training of `joint` does not change it.
    """

    heads = tuple(REGION_HEADS)
    max_rows = 64

    def __init__(self, config: RegionsConfig) -> None:
        super().__init__()
        self.config = config
        self.rows = RowEncoder(config.single).requires_grad_(False)
        self.trunk = ResidueStack(config.single, list(config.trunk_dilations), 0).requires_grad_(False)
        self.members = nn.ModuleList(_Member(config) for _ in range(config.members))

    def on_trunk_of(self, joint: JointNetwork) -> "RegionsNetwork":
        """Return an untrained network like this one, on the trained layers of `joint`."""
        dilations = tuple(block.dilation for block in joint.quick.blocks)
        network = RegionsNetwork(replace(self.config, single=joint.config.single, trunk_dilations=dilations))
        network.rows.load_state_dict(joint.rows.state_dict())
        network.trunk.load_state_dict(joint.quick.state_dict())
        return network

    def forward(self, tokens: Tensor) -> dict[str, Tensor]:
        """In training, each member's logits come under its own number. Otherwise they are averaged."""
        mask = (tokens[:, 0] != PAD)[..., None]
        pooled = [self.rows(each[None, each[:, 0] != PAD]) for each in tokens]  # rows of padding would cost the most
        trunk, _ = self.trunk(torch.cat([rows.single for rows in pooled]), mask)
        trunk = F.layer_norm(trunk.float(), trunk.shape[-1:])
        columns = _column_features(tokens[:, 0], torch.cat([rows.mean for rows in pooled]), mask)
        found = [member(columns, trunk, mask) for member in self.members]
        if self.training:
            return {f"{number}.{name}": x for number, logits in enumerate(found) for name, x in logits.items()}
        return {name: torch.stack([logits[name] for logits in found]).mean(0) for name in self.heads}


def _column_features(query: Tensor, frequencies: Tensor, mask: Tensor) -> Tensor:
    """B x L x `_COLUMN_FEATURES`, each scaled to about 1. The number of rows is not among them."""
    filled = frequencies[..., :GAP].sum(-1, keepdim=True)
    profile = frequencies[..., :GAP] / (filled + 1e-4)
    log_profile = ((profile + _PSEUDO_FREQUENCY).log() + 3.5) / 2
    from_start = mask.cumsum(1).float() - 1
    from_ends = torch.cat([from_start, from_start[:, -1:] - from_start], -1)
    return torch.cat(
        [3 * one_hot(query), 3 * profile, log_profile, 2 - 2 * filled, 2 * (-from_ends / _END_REACH).exp()], -1
    )
