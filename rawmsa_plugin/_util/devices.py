"""Choose where tensors are computed. PyTorch is imported only by the calls that need it."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from rawmsa_hooks import InputError
from rawmsa_plugin._util.resources import usable_cores

if TYPE_CHECKING:
    import torch


def choose_device(name: str | None) -> "torch.device":
    """Return the named device, or CUDA if there is one and else the CPU. An absent device is an error."""
    import torch

    if name is None:
        name = "cuda" if torch.cuda.is_available() else "cpu"
    match = re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", name)
    if not match:
        raise InputError(f"{name!r} is not a device; use cpu, cuda or cuda:N")
    if name != "cpu" and int(match[1] or 0) >= torch.cuda.device_count():
        raise InputError(f"device {name!r} is absent: PyTorch sees {torch.cuda.device_count()} CUDA devices")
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
    """Hold PyTorch and NumPy to so many threads; None holds them to the cores that this process may use."""
    import torch

    if threads is None:
        threads = usable_cores()
        if threads >= torch.get_num_threads():
            return
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(threads)
    threadpool_limits(threads, "blas")


@contextmanager
def isolated(device: "torch.device", gradients: bool = False) -> Iterator[None]:
    """Compute in our own modes, whatever the calling program has set for its own tensors."""
    import torch

    _prepare_process()
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(not gradients))
        stack.enter_context(torch.set_grad_enabled(gradients))
        stack.enter_context(torch.autocast(device.type, enabled=False))
        if torch.get_default_device().type != "cpu":
            stack.enter_context(torch.device("cpu"))
        yield


@cache
def _prepare_process() -> None:
    import torch

    limit_threads(None)
    if hasattr(os, "register_at_fork"):  # OpenMP's threads do not survive a fork, and a child would wait for them
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def has_fast_bfloat16(device: "torch.device") -> bool:
    """Whether the device multiplies bfloat16 in hardware, and faster than Winograd's method does in float32."""
    import torch

    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return _cpu_multiplies_bfloat16()


@cache
def _cpu_multiplies_bfloat16() -> bool:
    flags = Path("/proc/cpuinfo")
    return flags.exists() and bool(re.search(r"\b(amx|avx512)_bf16\b", flags.read_text()))
