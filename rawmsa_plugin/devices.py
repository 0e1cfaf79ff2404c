"""Choose where tensors are computed."""

import re

import torch

from rawmsa_hooks import InputError


def choose_device(name: str | None) -> torch.device:
    """Return the named device, or CUDA if there is one and else the CPU. An absent device is an error."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if not (match := re.fullmatch(r"cpu|cuda(?::(0|[1-9][0-9]*))?", name)):
        raise InputError(f"{name!r} is not a device; use cpu, cuda or cuda:N")
    if name != "cpu" and int(match[1] or 0) >= (count := torch.cuda.device_count()):
        raise InputError(f"device {name!r} is absent: PyTorch sees {count} CUDA devices")
    return torch.device(name)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 in hardware, and faster than Winograd's method does in float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return bool(torch.cpu.get_capabilities().get("amx_bf16"))
