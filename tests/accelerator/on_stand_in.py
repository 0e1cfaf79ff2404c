"""Predict, fold and train on the stand-in accelerator, and print what was counted and computed as JSON."""

import json
import sys
from pathlib import Path

import numpy as np
import stand_in
import torch

from rawmsa_plugin._util import devices

choose = devices.choose_device
devices.choose_device = lambda name: stand_in.DEVICE if str(name).startswith("standin") else choose(name)
devices.has_fast_bfloat16 = lambda device: False

from msgspec.structs import replace  # noqa: E402

import rawmsa_plugin  # noqa: E402
from rawmsa_hooks import Atom, DistanceRestraint, Restraints  # noqa: E402
from rawmsa_plugin.datasets.parquet import read_chains  # noqa: E402
from rawmsa_plugin.folding.energy import Energy  # noqa: E402
from rawmsa_plugin.training.courses import moved  # noqa: E402
from rawmsa_plugin.training.recipe import read_recipe  # noqa: E402
from rawmsa_plugin.training.trainer import Trainer  # noqa: E402

dataset, folder = map(Path, sys.argv[1:])
chains, found = list(read_chains([dataset])), {}


def counted(work, *arguments, **options):
    before = stand_in.counts.copy()
    result = work(*arguments, **options)
    return result, dict(stand_in.counts - before)


def refuses(work):
    try:
        work(torch.ones(2, device=stand_in.DEVICE))
    except (RuntimeError, TypeError):
        return True
    return False


found["refuses"] = [refuses(lambda x: x + torch.ones(2)), refuses(lambda x: x.numpy()), refuses(lambda x: x + 1)]

alignment = chains[8].alignment
link = DistanceRestraint(first=Atom(8, "CA"), second=Atom(40, "CA"), lower=0, upper=12, weight=0.9)
known = Restraints(sequence=alignment.sequence, distances=(link,))
rawmsa_plugin.predict(alignment, device="standin")
prediction, found["predict"] = counted(rawmsa_plugin.predict, alignment, device="standin", restraints=known)
on_cpu = rawmsa_plugin.predict(alignment, device="cpu", restraints=known)
found["contact difference"] = float(np.abs(prediction.contacts.contact - on_cpu.contacts.contact).max())
halves = [rawmsa_plugin.read_alignment(alignment.letters[:, span]) for span in (slice(24), slice(24, None))]
rawmsa_plugin.predict(rawmsa_plugin.pair(halves), device="standin")
rawmsa_plugin.predict(halves[0], device="standin", model="paper-100")

descend, found["descents"] = Energy.descend, []


def counting_descent(self, pose, stage):
    result, counts = counted(descend, self, pose, stage._replace(steps=min(stage.steps, 24)))
    found["descents"].append(counts)
    return result


Energy.descend = counting_descent
(model,) = rawmsa_plugin.fold_ensemble(prediction, 1, device="standin")
found["folded atoms"] = int(np.isfinite(model.coordinates).all(1).sum())

recipe = read_recipe("joint-continue")
network = {"architecture": "joint", "single": 32, "pair": 16, "triangle": 4, "pair_blocks": 1, "scout": True}
sampling = replace(recipe.sampling, crops=(48,), batches=(2,), max_rows=32, split=0.5)
recipe = replace(
    recipe, network=network, part=None, sampling=sampling, steps=2, seconds=None, compile=False, recycle=True
)
trainer = Trainer(recipe, chains[:10], chains[10:], folder, stand_in.DEVICE)
trainer.run()
batch = moved(trainer.course.draw(np.random.default_rng(0)), stand_in.DEVICE)
_, found["step"] = counted(trainer._step, batch, 0, 0.5)
print(json.dumps(found))
