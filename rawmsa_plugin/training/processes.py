"""Join the other processes of a torchrun."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as distributed

from rawmsa_plugin._util.devices import choose_device


@contextmanager
def process_group(device_name: str | None) -> Iterator[torch.device]:
    """Yield this process's device. Under torchrun, each process of a machine takes its own GPU."""
    device = choose_device(device_name)
    if not distributed.is_torchelastic_launched():
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := choose_device(f"cuda:{os.environ['LOCAL_RANK']}"))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield device
    finally:
        distributed.destroy_process_group()
