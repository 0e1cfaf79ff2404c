"""Put an error into one line for the user."""

from rawmsa_hooks import RawMsaError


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
