"""How many cores and how much memory this process may use, in a container, a batch job or a Dask worker too."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_DASK_KILLS_AT = 0.95  # of a worker's limit


def usable_cores() -> int:
    """The cores that this process may run on, or its CPU quota rounded up if that is less."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    for folder in _cgroup_folders("cpu"):
        allowance = _numbers(folder / "cpu.max")
        allowance = allowance or _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        if len(allowance) == 2:  # without a limit, the quota is no whole number
            quota, period = allowance
            cores = min(cores, math.ceil(quota / period))
    return cores


def available_bytes() -> int:
    """The least of the machine's free memory, and of what each limit on this process leaves."""
    process = psutil.Process()
    usage = process.memory_info()
    room = [psutil.virtual_memory().available]
    room += [limit - usage.rss for limit in _memory_limits()]
    if psutil.LINUX:
        for kind, used in ((psutil.RLIMIT_AS, usage.vms), (psutil.RLIMIT_DATA, usage.data)):
            limit = process.rlimit(kind)[0]
            if limit != psutil.RLIM_INFINITY:
                room.append(limit - used)
    return max(min(room), 0)


def _memory_limits() -> Iterator[int]:
    for folder in _cgroup_folders("memory"):
        yield from _numbers(folder / "memory.max") + _numbers(folder / "memory.limit_in_bytes")
    if "distributed" in sys.modules:
        with suppress(ValueError):  # this process is no worker
            limit = sys.modules["distributed"].get_worker().memory_manager.memory_limit
            if limit:
                yield int(_DASK_KILLS_AT * limit)


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in version 1 or 2."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = CGROUPS / controller if controllers else CGROUPS
            yield from (root / folder.relative_to("/") for folder in (Path(group), *Path(group).parents))


def _numbers(file: Path) -> list[int]:
    return [int(word) for word in file.read_text().split() if word.isdecimal()] if file.exists() else []
