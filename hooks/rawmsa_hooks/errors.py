"""Errors whose message is one line that a host can show to its user as it is."""


class RawMsaError(Exception):
    """Base of every error that is the user's or a provider's to mend."""


class InputError(RawMsaError, ValueError):
    """A file, array or option that cannot be used."""


class ProviderError(RawMsaError, RuntimeError):
    """A provider that is unknown, lacks a feature, or broke the contract."""
