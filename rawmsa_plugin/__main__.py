"""`python -m rawmsa_plugin` is the `rawmsa` command."""

from rawmsa_plugin.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
