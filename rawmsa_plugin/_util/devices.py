"""Choose where tensors are computed. PyTorch is imported only by the calls that need it."""

import re
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from rawmsa_hooks import InputError

if TYPE_CHECKING:
    import torch


def choose_device(name: str | None) -> "torch.device":
    """Return the named device, or CUDA if there is one and else the CPU. An absent device is an error."""
    import torch

    if name is None:
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not (match := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", name)):
        raise InputError(f"{name!r} is not a device; use cpu, cuda or cuda:N")
    if name != "cpu" and int(match[1] or 0) >= (count := torch.cuda.device_count()):
        raise InputError(f"device {name!r} is absent: PyTorch sees {count} CUDA devices")
    return torch.device("cuda", torch.cuda.current_device()) if name == "cuda" else torch.device(name)


def local_gpus(name: str | None) -> list[str]:
    """The GPUs that a batch may use: all of them, unless `name` says which."""
    if name == "cpu" or (name is None and version("torch").endswith("+cpu")):
        return []
    import torch

    if name in (None, "cuda"):
        return [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return [str(choose_device(name))]


def limit_threads(threads: int | None) -> None:
    """Hold PyTorch and NumPy to so many threads; None leaves them be."""
    if threads is not None:
        import torch
        from threadpoolctl import threadpool_limits

        torch.set_num_threads(threads)
        threadpool_limits(threads, "blas")


def has_fast_bfloat16(device: "torch.device") -> bool:
    """Whether the device multiplies bfloat16 in hardware, and faster than Winograd's method does in float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return _has_amx()


@cache
def _has_amx() -> bool:
    return (flags := Path("/proc/cpuinfo")).exists() and "amx_bf16" in flags.read_text()
