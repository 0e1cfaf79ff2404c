"""rawmsa providers"""

import argparse
import json

from rawmsa_plugin._util.hosts import default_host


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    host = default_host()
    providers, formats = host.providers(), host.formats()
    if arguments.json:
        print(
            json.dumps(
                {"providers": providers, "formats": {name: each.suffix for name, each in formats.items()}}, indent=2
            )
        )
        return
    print("Providers", *(f"  {name:21} {', '.join(offers)}" for name, offers in providers.items()), sep="\n")
    print(
        "\nFormats", *(f"  {name:21} {each.suffix:25} {each.description}" for name, each in formats.items()), sep="\n"
    )
