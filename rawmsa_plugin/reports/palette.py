"""Colours that the colour-blind can tell apart: those of Okabe and Ito, and the AlphaFold database's for confidence."""

BLUE, SKY, GREEN, ORANGE, VERMILION, PURPLE = "#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7"
GREY, PALE, INK = "#9aa5b1", "#dfe3e8", "#1f2933"

STATES = {"H": ("helix", PURPLE), "E": ("strand", ORANGE), "C": ("coil", GREY)}
TOPOLOGY = {
    "S": ("signal peptide", GREEN),
    "H": ("membrane helix", VERMILION),
    "B": ("membrane strand", ORANGE),
    "i": ("inside", PALE),
    "o": ("outside", SKY),
}
DOMAINS = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION)
CONFIDENCE = (
    (90, "over 90", "#0053d6"),
    (70, "70 to 90", "#65cbf3"),
    (50, "50 to 70", "#ffdb13"),
    (0, "under 50", "#ff7d45"),
)
VERDICTS = {"met": BLUE, "missed": VERMILION, "untested": ORANGE}
