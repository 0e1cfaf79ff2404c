"""The restraint hook. It works on any provider's contacts."""

from rawmsa_hooks import Prediction, Restraints, Selection, hookimpl
from rawmsa_plugin.restraints.distances import distance_restraints
from rawmsa_plugin.restraints.potentials import potentials
from rawmsa_plugin.restraints.torsions import torsion_restraints


@hookimpl
def rawmsa_restraints(prediction: Prediction, selection: Selection) -> Restraints:
    contacts, sequence = prediction.contacts, prediction.sequence
    return Restraints(
        sequence=sequence,
        distances=distance_restraints(sequence, contacts, selection) if contacts else (),
        torsions=torsion_restraints(prediction.ss, prediction.chain_lengths) if prediction.ss else (),
        potentials=potentials(prediction, selection),
    )
