"""Contacts from one sequence, by the contact head of an ESM-2 language model (Lin et al., 2023)."""

import threading
from typing import Any

import numpy as np

from rawmsa_hooks import Alignment, Contacts, InputError, Settings, hookimpl
from rawmsa_plugin._util.devices import choose_device, isolated
from rawmsa_plugin._util.extras import require

WINDOW = 512
"""The most residues that are read at once. The attention maps of that many take 2 GB in the 650M model."""


class LanguageModelProvider:
    """Loads on first use, from a folder or by its name on the Hugging Face hub, which may download it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    @hookimpl
    def rawmsa_contacts(self, alignment: Alignment, settings: Settings) -> Contacts:
        require("transformers")
        device, length = choose_device(settings.device), alignment.length
        total, count = np.zeros((2, length, length), np.float32)
        with self._lock:
            with isolated(device, gradients=True):
                self._loaded = self._loaded or self._load()
                tokenizer, model = self._loaded[0], self._loaded[1].to(device)
            for start in {*range(0, length - WINDOW, WINDOW // 2), max(length - WINDOW, 0)}:
                span = slice(start, start + WINDOW)
                with isolated(device):
                    encoded = tokenizer(alignment.sequence[span].replace("J", "L"), return_tensors="pt").to(device)
                    found = model.predict_contacts(encoded["input_ids"], encoded["attention_mask"])
                total[span, span] += found[0].float().cpu().numpy()
                count[span, span] += 1
        contact = np.nan_to_num(total / np.maximum(count, 1))
        np.fill_diagonal(contact, 0)
        return Contacts(contact=contact)

    def _load(self) -> tuple[Any, Any]:
        import transformers

        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the weights of the heads that we do not use
        try:
            tokenizer = transformers.EsmTokenizer.from_pretrained(self.name)
            loaded: Any = transformers.EsmModel.from_pretrained(
                self.name, add_pooling_layer=False, attn_implementation="eager", output_loading_info=True
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(
                f"{self.name!r} is no provider of contacts, and no ESM-2 model that can be loaded: {cause}"
            ) from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        model, report = loaded
        if report["missing_keys"]:
            raise InputError(f"{self.name!r} lacks trained weights, such as {min(report['missing_keys'])}")
        return tokenizer, model.float().eval()
