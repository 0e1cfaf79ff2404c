"""Predict and fold chains of known structure, as the examples from which the `refiner` network learns."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from rawmsa_hooks import Contacts, Prediction, SecondaryStructure, Selection
from rawmsa_hooks.scales import Floats
from rawmsa_plugin._util.files import write_whole
from rawmsa_plugin._util.hosts import default_host
from rawmsa_plugin.datasets.chains import Chain
from rawmsa_plugin.folding.evidence import chances_right, contact_distances, evidence_of, graph_of, resistances
from rawmsa_plugin.folding.frames import ideal_atoms
from rawmsa_plugin.folding.minimising import BackboneFolder
from rawmsa_plugin.networks.graphs.geometry import NEIGHBOURS, Graph
from rawmsa_plugin.networks.graphs.refiner import Evidence
from rawmsa_plugin.predicting.predictor import Choices, Predictor

_BARE_SHARE = 0.1  # of predictions lose all but their contacts, and perhaps their three states, as other programs' do
logger = logging.getLogger(__name__)


class Example(NamedTuple):
    """A folded model, how it agrees with its prediction, its L x L resistances, and the true L x 5 x 3 atoms."""

    graph: Graph
    evidence: Evidence
    resistances: Tensor
    native: Tensor


def usable(chains: Sequence[Chain], longest: int) -> list[Chain]:
    """The deepest chain of each cluster among those that are whole and not too long."""
    fitting = [each for each in chains if NEIGHBOURS < each.alignment.length <= longest and each.observed.all()]
    return list({chain.cluster: chain for chain in sorted(fitting, key=lambda each: each.alignment.depth)}.values())


def example_of(chain: Chain, cache: Path, device: torch.device) -> Example:
    """Make a chain's example, unless the folder `cache` holds it."""
    path = cache_file(chain.id, cache)
    if not path.exists():
        logger.info("predicting and folding %s", chain.id)
        predictor = Predictor(Choices(device=str(device)))
        store_example(predictor.predict_chain([chain.alignment], predictor.settings), chain.backbone, path, device)
    stored = safetensors.torch.load(path.read_bytes())
    graph = Graph._make(stored[name] for name in Graph._fields)
    return Example(graph, Evidence(stored["nodes"], stored["edges"]), stored["resistances"], stored["native"])


def cache_file(name: str, cache: Path) -> Path:
    """Where the example of the chain of this name is kept."""
    return cache / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.safetensors"


def store_example(prediction: Prediction, backbone: Floats, path: Path, device: torch.device) -> None:
    """Fold a prediction, and write it as an example. The file's name decides whether it is made bare first."""
    luck = np.random.default_rng(int(path.stem, 16)).random()
    if luck < _BARE_SHARE:
        states = SecondaryStructure(ss3=prediction.require_ss().ss3) if luck < _BARE_SHARE / 2 else None
        contacts = Contacts(contact=prediction.require_contacts().contact)
        prediction = replace(prediction, contacts=contacts, ss=states, rsa=None)
    atoms = BackboneFolder(default_host().restraints(prediction, Selection(min_separation=1)), device).fold(0)
    graph = graph_of(atoms.cpu(), prediction)
    chances = chances_right(prediction.require_contacts(), contact_distances(graph.atoms.numpy(), prediction.sequence))
    tensors = graph._asdict() | {name: each.half() for name, each in evidence_of(graph, prediction)._asdict().items()}
    tensors["resistances"] = torch.from_numpy(resistances(chances, prediction.chain_lengths))
    tensors["native"] = ideal_atoms(torch.tensor(backbone))
    write_whole(path, safetensors.torch.save({name: each.contiguous() for name, each in tensors.items()}))
