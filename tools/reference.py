"""Write the parts of the reference pages that come from the code.

Each page keeps its own text down to the marker. Below it stand the public names with their
signatures and docstrings, or the commands with their options.
"""

import base64
import doctest
import inspect
import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from textwrap import indent
from typing import Any

import click
import docstring_parser

import gainbook as gb
from gainbook.cli.app import main as commands

PAGES = Path(__file__).parents[1] / "nbs" / "reference"
MARKER = "<!-- tools/reference.py writes the rest of this page -->\n"
SECTIONS = {
    "Items, answers and people": ("model", "support"),
    "Change": ("change", "study"),
    "Calibration": ("calibration",),
    "Design": ("design",),
    "Files": ("files",),
    "Pictures and reports": ("report",),
}


def prose(text: str | None) -> str:
    """A docstring's text as Markdown, with public names linked."""
    text = (text or "").replace("``", "`")
    return re.sub(r"`(\w+)`", lambda m: link(m[1]) if m[1] in gb.__all__ else m[0], text)


def anchor(name: str) -> str:
    return f"class-{name.lower()}" if name[0].isupper() else name


def link(name: str) -> str:
    return f"[`{name}`](#{anchor(name)})"


def signature(name: str, function: Any) -> str:
    """The call with its defaults. The types are in the list of parameters."""
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return name + str(inspect.Signature(bare))


def members(kind: type) -> Iterator[str]:
    """A class's documented methods and properties."""
    for name, member in vars(kind).items():
        function = getattr(member, "__func__", member)
        is_value = isinstance(member, property | cached_property)
        if name[0] != "_" and (is_value or inspect.isfunction(function)) and member.__doc__:
            owner = kind.__name__ if isinstance(member, classmethod) else ""
            call = name if is_value else signature(name, getattr(kind, name))
            yield definition(f"`{owner}.{call}`", " ".join(member.__doc__.split()))


def definition(term: str, text: str | None) -> str:
    return f"{term}\n:   {indent(prose(text), '    ').strip()}"


def entry(name: str) -> Iterator[str]:
    thing = getattr(gb, name)
    text = inspect.getdoc(thing) or ""
    parsed = docstring_parser.parse(text, docstring_parser.DocstringStyle.NUMPYDOC)
    yield f"### {name} {{#{anchor(name)}}}"
    if not inspect.isclass(thing) or any(p.args[0] == "param" for p in parsed.params):
        call = signature(f"gb.{name}", thing)
        lines = re.findall(r".{1,88}(?:, |\)$)", call)
        yield "```python\n" + "\n    ".join(map(str.rstrip, lines)) + "\n```"
    yield prose(text.partition("\n\n")[0])
    if parsed.long_description:
        yield prose(parsed.long_description)
    for p in parsed.params:
        term = f"`{'.' * (p.args[0] == 'attribute')}{p.arg_name}`"
        kind = f" ({p.type_name}{', optional' * bool(p.is_optional)})" if p.type_name else ""
        yield definition(term + kind, p.description)
    if parsed.returns:
        yield definition(
            f"Returns {prose(f'`{parsed.returns.type_name}`')}", parsed.returns.description
        )
    yield from (
        definition(f"Raises {link(str(x.type_name))}", x.description) for x in parsed.raises
    )
    yield from members(thing) if inspect.isclass(thing) else ()
    code = "".join(
        x.source + indent(x.want.replace("<BLANKLINE>\n", ""), "# ")
        for x in doctest.DocTestParser().get_examples(text)
    )
    yield f"```python\n{code}```"
    source = thing.__module__.removeprefix("gainbook.").replace(".", "/")
    yield f"[Chapter and source](../{source}.ipynb)"


def interface() -> Iterator[str]:
    for title, packages in SECTIONS.items():
        names = [n for n in gb.__all__ if getattr(gb, n).__module__.split(".")[1] in packages]
        names.sort(key=str.lower)
        summaries = (inspect.cleandoc(getattr(gb, n).__doc__).split("\n")[0] for n in names)
        rows = [
            f"| {link(n)} | {x.split('. ')[0].rstrip('.')}. |"
            for n, x in zip(names, summaries, strict=True)
        ]
        yield f"## {title}\n\n| Name | Purpose |\n|---|-------|\n" + "\n".join(rows)
        for name in names:
            yield from entry(name)


def command_line(command: click.Command = commands, name: str = "gainbook") -> Iterator[str]:
    if isinstance(command, click.Group):
        for word, inner in command.commands.items():
            yield from command_line(inner, f"{name} {word}")
        return
    context = click.Context(command, show_default=True)
    yield f"## {name}\n\n```sh\n{name} {' '.join(command.collect_usage_pieces(context))}\n```"
    yield re.sub("--[a-z-]+", r"`\g<0>`", inspect.cleandoc(command.help or ""))
    records = filter(
        None, (p.get_help_record(context) for p in command.params if isinstance(p, click.Option))
    )
    rows = [
        f"| `{flag.split(' [')[0].replace(' / ', '`, `')}` | {' '.join(text.split())}"
        + "".join(f" One of `{'`, `'.join(x.split('|'))}`." for x in re.findall(r" \[(.*)\]", flag))
        + " |"
        for flag, text in records
    ]
    rows = [re.sub(r"(?<![`\w-])--[a-z-]+", r"`\g<0>`", row) for row in rows]
    table = re.sub(
        r" \[default: ([^];]*)[^]]*\](.*) \|", r"\2 By default, `\1`. |", "\n".join(rows)
    )
    yield "| Option | Meaning |\n|---|-----|\n" + re.sub(r"\[(required|x>=0)\]", r"(\1)", table)


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    parts = {PAGES / "interface.md": interface(), PAGES / "command-line.md": command_line()}
    return {
        page: page.read_text("utf-8").partition(MARKER)[0]
        + MARKER
        + "\n"
        + "\n\n".join(rest)
        + "\n"
        for page, rest in parts.items()
    }


def picture() -> bytes:
    """The front page's figure, which the README shows."""
    cells = json.loads(PAGES.with_name("index.ipynb").read_text("utf-8"))["cells"]
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    return next(base64.b64decode("".join(x["image/png"])) for x in shown if "image/png" in x)


if __name__ == "__main__":
    for path, contents in pages().items():
        path.write_text(contents, "utf-8")
    PAGES.with_name("front.png").write_bytes(picture())
