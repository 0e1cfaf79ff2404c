"""The providers whose weights come with the package. Each is the target of an entry point."""

from rawmsa_plugin.networks.locations import SHIPPED
from rawmsa_plugin.providers.models import Model, Weights
from rawmsa_plugin.providers.networks import NetworkProvider


def _model(name: str) -> Model:
    return Model(name, Weights(SHIPPED / f"{name}.safetensors"))


def _paper(*depths: int) -> NetworkProvider:
    residues, pairs = [_SS_RSA[depth] for depth in depths], [_CMAP[depth] for depth in depths]
    return NetworkProvider({"ss": residues, "rsa": residues, "contacts": pairs})


_JOINT = _model("joint")
_QUICK = Model("joint-quick", _JOINT.weights, pairs=False)
_SS_RSA = {depth: _model(f"ss-rsa-{depth}") for depth in (100, 250)}
_CMAP = {depth: _model(f"cmap-{depth}") for depth in (100, 250)}

joint = NetworkProvider({feature: [_JOINT] for feature in ("ss", "rsa", "contacts", "disorder", "topology")}, _JOINT)
joint_quick = NetworkProvider({feature: [_QUICK] for feature in ("ss", "rsa", "disorder", "topology")})
paper, paper_100, paper_250 = _paper(100, 250), _paper(100), _paper(250)
