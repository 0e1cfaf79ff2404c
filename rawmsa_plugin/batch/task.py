"""What a batch asks of each of its jobs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rawmsa_plugin.folding.options import ERRORS_SUFFIX, FoldOptions
from rawmsa_plugin.predicting.predictor import Choices


@dataclass(frozen=True, kw_only=True)
class Task:
    """What to do with every job.

    Attributes
    ----------
    step
        To ``predict`` from alignments; to ``screen`` them, which scores interfaces and writes no file; or to ``fold``
        stored predictions.
    formats, complex_formats
        What to write; and what to write as well for a whole complex.
    query, sequence, input_format
        How to read the inputs.
    pairs
        A job's sources are the chains of a complex, and not alignments of one query.
    folding, pages, shares_viewer
        How to fold each prediction, if at all; whether it gets a report; and whether the reports share their viewer.
    fingerprint
        Stands for everything but the input that decides the results. With one, receipts are written and, unless
        `force` is set, trusted.
    longest
        A job with more residues is handed back undone.
    protected
        The inputs of the whole batch that an output could land on.
    """

    folder: Path
    choices: Choices
    step: Literal["predict", "screen", "fold"] = "predict"
    formats: tuple[str, ...] = ()
    complex_formats: tuple[str, ...] = ()
    query: str | None = None
    sequence: str | None = None
    input_format: str | None = None
    pairs: bool = False
    folding: FoldOptions | None = None
    pages: bool = False
    shares_viewer: bool = False
    fingerprint: str | None = None
    force: bool = False
    longest: int | None = None
    protected: tuple[Path, ...] = ()

    @property
    def model_suffixes(self) -> tuple[str, ...]:
        """The suffixes of the files that are written beside those of `formats`."""
        return (*((self.folding.suffix, ERRORS_SUFFIX) if self.folding else ()), *[".html"] * self.pages)
