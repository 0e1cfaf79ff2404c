"""An alignment as A3M text, unwrapped, with its titles and insertions."""

import re
from collections.abc import Iterator

from rawmsa_hooks import Alignment

_INSERTIONS = b"abcdefghijklmnopqrstuvwxyz"
_UNPRINTABLE = re.compile(r"[^\t -~]")


def a3m_records(alignment: Alignment) -> Iterator[tuple[str, str]]:
    """Yield each row's title, in ASCII, and its letters. A row that was changed after reading has neither its own."""
    for place, codes in enumerate(alignment.letters):
        row = codes.tobytes()
        title = f"row_{place + 1}" if place else alignment.name
        written = alignment.a3m_rows[place] if alignment.a3m_rows else row
        if written.translate(None, _INSERTIONS) == row:
            row = written
            if alignment.titles:
                own = alignment.titles[place].decode(errors="replace")
                title = own if own and (place or own.startswith(alignment.name)) else title
        yield _UNPRINTABLE.sub("_", title), row.decode()


def a3m_text(alignment: Alignment) -> str:
    """The whole file."""
    return "".join(f">{title}\n{row}\n" for title, row in a3m_records(alignment))
