"""Options that several subcommands share."""

import argparse


def positive(text: str) -> int:
    """Parse a whole number of 1 or more."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def names(text: str) -> list[str]:
    """Parse a comma-separated list, without repeats."""
    if not (found := [name.strip() for name in text.split(",") if name.strip()]):
        raise argparse.ArgumentTypeError("the list is empty")
    return list(dict.fromkeys(found))


def add_compute_options(parser: argparse.ArgumentParser) -> None:
    """Add --device and --threads."""
    parser.add_argument("--device", metavar="D", help="cpu, cuda or cuda:N (default: CUDA if present, else the CPU)")
    parser.add_argument("--threads", metavar="N", type=positive, help="CPU cores to use (default: all)")


def obey_threads(threads: int | None) -> None:
    """Limit PyTorch to --threads. This imports it."""
    if threads is not None:
        import torch

        torch.set_num_threads(threads)
