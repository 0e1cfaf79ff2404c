"""Letters for what is known of each residue."""

from rawmsa_hooks.scales import SS3_OF_SS8, SS8_STATES

UNKNOWN = "?"
"""The state of a residue that was not measured."""


def three_states(ss8: str) -> str:
    """H, G and I are helix; E and B are strand; the rest is coil."""
    return ss8.translate(str.maketrans(SS8_STATES, SS3_OF_SS8))
