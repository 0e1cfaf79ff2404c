"""The page's pictures as one matplotlib figure."""

import io

import numpy as np

from rawmsa_hooks import Prediction, Selection
from rawmsa_hooks.scales import CONTACT_DISTANCE
from rawmsa_plugin._util.extras import require
from rawmsa_plugin._util.guard import PathLike
from rawmsa_plugin._util.messages import printable
from rawmsa_plugin.reports import palette
from rawmsa_plugin.reports.content import FAR, Content, gather, verdict

require("matplotlib")
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402


class PredictionFigure(Figure):
    """A figure that a notebook shows inline, without pyplot."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def plot(
    prediction: Prediction,
    reference: PathLike | None = None,
    chain: str | None = None,
    selection: Selection | None = None,
) -> Figure:
    """Draw the tracks and the map. It needs the extra ``plots``.

    Parameters
    ----------
    prediction
        From any providers.
    reference, chain
        A structure or a model by which restraints are marked as met or missed, and the query's chain in it.
    selection
        Which contacts to mark.

    Examples
    --------
    >>> figure = plot(predict("examples/data/csde.a3m", only="ss,rsa"))
    >>> [axes.get_ylabel() for axes in figure.axes]
    ['Rows', 'p(state)', 'RSA']
    """
    content = gather(prediction, reference, chain, selection)
    parts = {"depth": prediction.coverage, "ss": prediction.ss, "rsa": prediction.rsa, "map": prediction.contacts}
    heights = {name: 6.0 if name == "map" else 0.65 for name, part in parts.items() if part is not None}
    figure = PredictionFigure((7.6, sum(heights.values()) + 1.1), 150, layout="constrained")
    column = figure.subplots(len(heights), sharex=True, height_ratios=list(heights.values()), squeeze=False)[:, 0]
    axes, edges = dict(zip(heights, column, strict=True)), np.arange(len(prediction.sequence) + 1) + 0.5
    figure.suptitle(printable(prediction.name), parse_math=False)
    if prediction.coverage is not None:
        axes["depth"].stairs(prediction.coverage, edges, fill=True, color=palette.GREY)
        axes["depth"].set(ylabel="Rows")
    ss = prediction.ss
    if ss:
        for state, (name, colour) in palette.STATES.items():
            height = ss.residue_reliability * [each == state for each in ss.states]
            axes["ss"].stairs(height, edges, fill=True, color=colour, label=name)
        axes["ss"].set(ylabel="p(state)", ylim=(0, 1))
        axes["ss"].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small", handlelength=1)
    if prediction.rsa:
        axes["rsa"].stairs(prediction.rsa.rsa, edges, fill=True, color=palette.BLUE)
        axes["rsa"].set(ylabel="RSA", ylim=(0, 1))
    if prediction.contacts:
        _draw_map(figure, axes["map"], content)
    for border in content.borders:
        for each in column:
            each.axvline(border + 0.5, color="black", linewidth=0.6)
        if prediction.contacts:
            axes["map"].axhline(border + 0.5, color="black", linewidth=0.6)
    column[-1].set(xlabel="Residue", xlim=(edges[0], edges[-1]))
    return figure


def _draw_map(figure: Figure, axes: Axes, content: Content) -> None:
    contact = content.prediction.require_contacts().contact
    end, below = len(contact) + 0.5, np.tri(len(contact), dtype=bool)

    def show(values: np.ndarray, colours: str, low: float, high: float, label: str, bottom: float) -> None:
        image = axes.imshow(
            values, colours, vmin=low, vmax=high, extent=(0.5, end, end, 0.5), aspect="auto", interpolation="none"
        )
        figure.colorbar(image, axes.inset_axes((1.03, bottom, 0.025, 0.45)), label=label)

    show(contact, "Greys", 0, 1, "Contact probability", 0.55)
    if content.distance is not None:
        show(np.ma.array(content.distance, mask=~below), "Blues_r", 4, FAR, "Median distance, Å", 0)
    size = max((330 / len(contact)) ** 2, 1)
    if content.reference is not None:
        i, j = np.nonzero(np.triu(content.reference.distances < CONTACT_DISTANCE, 6))
        axes.scatter(
            j + 1, i + 1, size, "none", marker="s", edgecolors="0.55", linewidths=0.3, label="in the reference"
        )
    for name, colour in palette.VERDICTS.items():
        pairs = [link.pair for link in content.links if verdict(link.in_reference) == name]
        if pairs:
            y, x = np.transpose(pairs) + 1
            label = f"{'restraint' if name == 'untested' else name} ({len(pairs)})"
            axes.scatter(
                x,
                y,
                s=size * (2 if name == "missed" else 1),
                c=colour,
                marker="X" if name == "missed" else "o",
                linewidths=0,
                label=label,
            )
    if axes.collections:
        figure.legend(
            *axes.get_legend_handles_labels(),
            loc="outside lower center",
            ncols=4,
            frameon=False,
            markerscale=6 / size**0.5,
        )
    axes.set(ylabel="Residue")
