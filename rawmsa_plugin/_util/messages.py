"""Put an error into one line for the user."""

from rawmsa_hooks import RawMsaError

_USUAL_CAP = 2048  # rows


def describe(error: BaseException) -> str:
    """Return the cause in one printable line. An error that we did not foresee is named by its type."""
    if isinstance(error, OSError) and error.filename:
        text = f"{error.filename}: {error.strerror}"
    elif isinstance(error, RawMsaError | OSError):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}"
    return printable(text)


def printable(text: str) -> str:
    """Blank out line breaks and terminal control codes."""
    return "".join(character if character.isprintable() else " " for character in text)


def depth_text(depth: float, rows_kept: int | None, rows_read: int | None) -> str:
    """An effective depth. It is measured on the rows that were used, so a cap on those makes it a lower bound."""
    kept = rows_kept or 0
    is_capped = kept < (rows_read or 0) and (kept >= _USUAL_CAP or depth >= kept > 1)
    return f"{depth:.0f} or more" if is_capped else f"{depth:.1f}"
