"""A folding pipeline's front end. It knows only the contract, and finds its providers by their entry points.

Run: python examples/host_pipeline.py examples/data/csde.a3m out/csde.cst [--rsa NAME]
"""

import argparse
import re
from pathlib import Path

from rawmsa_hooks import Alignment, ExportRequest, Host


def read_a3m(path: Path) -> Alignment:
    """The pipeline's own reader: drop the names and the lower-case insertions."""
    records = path.read_text().split(">")[1:]
    return Alignment.from_rows([re.sub(r"[^A-Z-]", "", record.partition("\n")[2]) for record in records], path.stem)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("a3m", type=Path)
    parser.add_argument("constraints", type=Path)
    for feature in ("ss", "rsa", "contacts"):
        parser.add_argument(f"--{feature}", default="joint", help="a provider's name")
    arguments = parser.parse_args()

    host = Host()
    print("installed:", ", ".join(host.providers()))
    choice = {"ss": arguments.ss, "rsa": arguments.rsa, "contacts": arguments.contacts}
    prediction = host.predict(read_a3m(arguments.a3m), choice)
    print("secondary structure:", prediction.ss.states)
    print(f"mean RSA from {arguments.rsa}: {prediction.rsa.rsa.mean():.3f}")

    request = ExportRequest(prediction=prediction, restraints=host.restraints(prediction))
    arguments.constraints.parent.mkdir(parents=True, exist_ok=True)
    arguments.constraints.write_text(host.formats()["rosetta"].render(request))
    print(f"{len(request.restraints.distances)} restraints for Rosetta in {arguments.constraints}")


if __name__ == "__main__":
    main()
