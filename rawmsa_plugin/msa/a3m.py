"""An alignment as A3M text, unwrapped, with its titles and insertions."""

import re
from collections.abc import Iterator

from rawmsa_hooks import Alignment, Target
from rawmsa_hooks.target import UNPAIRED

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


def target_text(target: Target) -> str:
    """One chain's file; or a complex in ColabFold's form, with the paired rows first and then each chain's others."""
    header = f"#{','.join(map(str, target.chain_lengths))}\t{','.join(map(str, target.copies))}\n"
    if len(target.chains) == 1:
        return header * (target.copies[0] > 1) + a3m_text(target.chains[0])
    records = [[*a3m_records(chain), ("", "-" * chain.length)] for chain in target.chains]  # UNPAIRED finds the gaps
    lines = target.pairing.tolist()
    for chain, own in enumerate(records):
        others = sorted(set(range(1, len(own) - 1)) - set(target.pairing[:, chain].tolist()))
        lines += [[row if each == chain else UNPAIRED for each in range(len(records))] for row in others]
    numbers = "\t".join(str(number) for number in range(101, 101 + len(records)))
    text = [header, f">{numbers}\n{target.sequence}\n"]
    for line in lines:
        titles, rows = zip(*(own[row] for own, row in zip(records, line, strict=True)), strict=True)
        title = "\t".join(" ".join(each.split()) for each in titles if each)
        text.append(f">{title}\n{''.join(rows)}\n")
    return "".join(text)
