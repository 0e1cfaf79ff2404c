"""The one default host."""

import threading
from functools import cache

from rawmsa_hooks import Host

registry_lock = threading.RLock()
"""Held while the default host is built, and while a checkpoint is registered with any host."""


def default_host() -> Host:
    """The host of the installed plugins, built once."""
    with registry_lock:
        return _build()


@cache
def _build() -> Host:
    return Host()
