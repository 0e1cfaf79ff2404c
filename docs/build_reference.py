"""Write docs/commands.md from the command's options, and docs/python.md from the docstrings.

Run: python docs/build_reference.py [--check]
"""

import argparse
import inspect
import os
import re
import sys
import textwrap
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import rawmsa_hooks
import rawmsa_plugin
from rawmsa_plugin.cli.main import COMMANDS
from rawmsa_plugin.folding.models import FoldedModel

NOTICE = "This page is made by `python docs/build_reference.py`, from {}."
SECTION = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)


def commands() -> Iterator[str]:
    yield f"# Commands\n\n{NOTICE.format('the same text that `--help` prints')}"
    os.environ.pop("RAWMSA_DATABASE", None)
    for name, summary in COMMANDS.items():
        parser = argparse.ArgumentParser(add_help=False)
        import_module(f"rawmsa_plugin.cli.{name}").add_arguments(parser)
        rows = [f"| `{usage(action)}` | {(action.help or '') % vars(action)} |" for action in parser._actions]
        yield f"## rawmsa {name}\n\nUse it to {summary}."
        if rows:
            yield "\n".join(["| Argument | Meaning |", "|---|---|", *rows])


def usage(action: argparse.Action) -> str:
    value = action.metavar or (",".join(action.choices).join("{}") if action.choices else action.dest.upper())
    value = {0: "", "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}.get(action.nargs, value)
    return f"{', '.join(action.option_strings)} {value}".strip()


def python() -> Iterator[str]:
    yield f"# Python reference\n\n{NOTICE.format('the docstrings, whose examples the tests run')}"
    yield "## rawmsa_plugin"
    for each in (*(getattr(rawmsa_plugin, name) for name in rawmsa_plugin.__all__), FoldedModel):
        yield from entry(each)
    yield "## rawmsa_hooks"
    for each in (getattr(rawmsa_hooks, name) for name in rawmsa_hooks.__all__):
        if inspect.isclass(each) or inspect.isfunction(each):
            yield from entry(each)


def entry(thing: object) -> Iterator[str]:
    yield f"### {thing.__name__}"
    if inspect.isfunction(thing):
        yield f"`{call(thing)}`"
    summary, *sections = SECTION.split(inspect.cleandoc(thing.__doc__ or ""))
    yield summary.strip()
    for heading, text in zip(sections[::2], sections[1::2], strict=True):
        if heading == "Examples":
            yield f"```pycon\n{text.strip()}\n```"
        else:
            items = re.findall(r"^(\S.*)\n((?: +.*\n?)*)", text + "\n", re.MULTILINE)
            rows = (f"| `{name}` | {' '.join(meaning.split())} |" for name, meaning in items)
            yield "\n".join([f"| {heading} | |", "|---|---|", *rows])
    members = [line for name, member in vars(thing).items() if (line := member_line(name, member))]
    if inspect.isclass(thing) and members:
        yield "\n".join(members)


def member_line(name: str, member: object) -> str | None:
    function = getattr(member, "__func__", None) or getattr(member, "fget", None) or getattr(member, "func", member)
    if name.startswith("_") or not (inspect.isfunction(function) and function.__doc__):
        return None
    shown = call(function) if inspect.isroutine(member) and not hasattr(member, "func") else name
    return f"- `{shown}`: {textwrap.dedent(function.__doc__).splitlines()[0]}"


def call(function: object) -> str:
    """The signature without its annotations."""
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    return f"{function.__name__}{inspect.Signature([each.replace(annotation=each.empty) for each in parameters])}"


def main() -> None:
    for name, blocks in (("commands.md", commands()), ("python.md", python())):
        path, text = Path(__file__).with_name(name), "\n\n".join(filter(None, blocks)) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"docs/{name} is out of date; run python docs/build_reference.py")


if __name__ == "__main__":
    main()
