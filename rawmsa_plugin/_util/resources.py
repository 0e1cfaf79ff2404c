"""How much memory this process can still take."""

from collections.abc import Iterator
from pathlib import Path

import psutil

_CGROUPS = Path("/sys/fs/cgroup")


def available_bytes() -> int:
    """The least of the machine's free memory, and of what a container, a batch job or `ulimit -v` leaves."""
    process = psutil.Process()
    room = [psutil.virtual_memory().available]
    if psutil.LINUX:
        usage = process.memory_info()
        room += [limit - usage.rss for limit in _cgroup_limits()]
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            room.append(limit - usage.vms)
    return max(min(room), 0)


def _cgroup_limits() -> Iterator[int]:
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, group = line.split(":", 2)
        root, name = (_CGROUPS / "memory", "memory.limit_in_bytes") if controllers else (_CGROUPS, "memory.max")
        if controllers in ("", "memory"):
            for folder in (Path(group), *Path(group).parents):
                file = root / folder.relative_to("/") / name
                if file.exists() and (text := file.read_text().strip()).isdecimal():
                    yield int(text)
