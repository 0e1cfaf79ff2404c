"""Cut a map into bands of rows, and work on several at once.

On a CPU, a band a thread is much faster than all threads on each band: a band stays in its own core's cache, and no
thread waits for another at the end of every small operation.
"""

import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import torch

PAIRS_IN_A_BAND = 3072
"""On a CPU in float32, and thrice that in bfloat16. On a GPU, a band takes a tenth of the memory."""
_BYTES_A_PAIR, _SHARE_OF_A_GPU = 8000, 0.1
_MOST_THREADS = 8  # more would queue for the interpreter, so further cores go to PyTorch's own threads


class Bands:
    """Use as a context manager. Work runs without gradients, and in bfloat16 if `half`."""

    def __init__(self, device: torch.device, length: int, half: bool) -> None:
        self.device, self.length, self.half = device, length, half
        self.cores = torch.get_num_threads() if device.type == "cpu" else 1
        self.pairs = PAIRS_IN_A_BAND * (3 if half else 1)
        if device.type == "cuda":
            self.pairs = int(_SHARE_OF_A_GPU * torch.cuda.get_device_properties(device).total_memory / _BYTES_A_PAIR)
        self.threads = max(min(self.cores, _MOST_THREADS, 2 * length**2 // PAIRS_IN_A_BAND), 1)
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        if self.threads > 1:
            self._pool, started = ThreadPoolExecutor(self.threads), threading.Barrier(self.threads)

            def start(_: int) -> None:
                torch.get_num_threads()  # a thread's first call takes the process's default, so make it before ours
                torch.set_num_threads(self.cores // self.threads)
                started.wait()

            list(self._pool.map(start, range(self.threads)))
            torch.set_num_threads(self.cores)  # the calls above also changed that default
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def cut(self, height: int, width: int, multiple: int = 1, images: int = 1) -> list[slice]:
        """Cut `height` rows into bands of whole `multiple`s, so that the bands of `images` share out evenly."""
        units, even = math.ceil(height / multiple), self.threads // math.gcd(self.threads, images)
        count = min(math.ceil(height * width / self.pairs / even) * even, units)
        return [
            slice(k * units // count * multiple, min((k + 1) * units // count * multiple, height)) for k in range(count)
        ]

    def run[T](self, work: Callable[[T], object], items: Iterable[T]) -> None:
        """Do the work on every item, and wait for all."""

        def in_mode(item: T) -> None:
            with torch.inference_mode(), torch.autocast(self.device.type, torch.bfloat16, self.half):
                work(item)

        list((self._pool.map if self._pool else map)(in_mode, items))

    def over_rows(self, work: Callable[[slice], object]) -> None:
        """Do the work on every band of the L x L map."""
        self.run(work, self.cut(self.length, self.length))

    def working_bytes(self, tile: int) -> int:
        """About what the tensors of the bands under way take, if a band is at least `tile` rows high."""
        size = _BYTES_A_PAIR // (3 if self.half and self.device.type == "cpu" else 1)
        return size * self.threads * min(max(self.pairs, tile * self.length), self.length**2)
