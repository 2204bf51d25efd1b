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
CALL_WIDTH = 88  # characters of a call that fit on a line of the page


def prose(text: str | None) -> str:
    """A docstring's text as Markdown, with public names linked."""

    def linked_if_public(code: re.Match[str]) -> str:
        return link(code[1]) if code[1] in gb.__all__ else code[0]

    markdown = (text or "").replace("``", "`")
    return re.sub(r"`(\w+)`", linked_if_public, markdown)


def anchor(name: str) -> str:
    """A class has a prefix, since its name in lower case may be a function's."""
    return f"class-{name.lower()}" if name[0].isupper() else name


def link(name: str) -> str:
    return f"[`{name}`](#{anchor(name)})"


def signature(name: str, function: Any) -> str:
    """The call with its defaults. The types are in the list of parameters."""
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return name + str(inspect.Signature(bare))


def definition(term: str, text: str | None) -> str:
    """An entry of a Pandoc definition list."""
    body = indent(prose(text), "    ").strip()
    return f"{term}\n:   {body}"


def member_definitions(kind: type) -> Iterator[str]:
    """A class's documented methods and properties."""
    for name, member in vars(kind).items():
        if name.startswith("_") or not member.__doc__:
            continue
        function = getattr(member, "__func__", member)  # unwraps a class or static method
        if isinstance(member, property | cached_property):
            call = name
        elif inspect.isfunction(function):
            call = signature(name, getattr(kind, name))
        else:
            continue
        owner = kind.__name__ if isinstance(member, classmethod) else ""
        yield definition(f"`{owner}.{call}`", " ".join(member.__doc__.split()))


def docstring_definitions(docstring: docstring_parser.Docstring) -> Iterator[str]:
    """The parameters or attributes, the result and the errors."""
    for parameter in docstring.params:
        dot = "." if parameter.args[0] == "attribute" else ""
        term = f"`{dot}{parameter.arg_name}`"
        if parameter.type_name:
            optional = ", optional" if parameter.is_optional else ""
            term += f" ({parameter.type_name}{optional})"
        yield definition(term, parameter.description)
    if docstring.returns:
        result_type = prose(f"`{docstring.returns.type_name}`")
        yield definition(f"Returns {result_type}", docstring.returns.description)
    for error in docstring.raises:
        yield definition(f"Raises {link(str(error.type_name))}", error.description)


def call_block(name: str) -> str:
    """A public name's signature as a block of code, broken after commas."""
    call = signature(f"gb.{name}", getattr(gb, name))
    lines = re.findall(rf".{{1,{CALL_WIDTH}}}(?:, |\)$)", call)
    code = "\n    ".join(line.rstrip() for line in lines)
    return f"```python\n{code}\n```"


def example_block(text: str) -> str:
    """A docstring's examples as a block of code, with what they print as comments."""
    code = ""
    for example in doctest.DocTestParser().get_examples(text):
        printed = example.want.replace("<BLANKLINE>\n", "")
        code += example.source + indent(printed, "# ")
    return f"```python\n{code}```"


def entry(name: str) -> Iterator[str]:
    """The paragraphs on a public name."""
    thing = getattr(gb, name)
    text = inspect.getdoc(thing) or ""
    docstring = docstring_parser.parse(text, docstring_parser.DocstringStyle.NUMPYDOC)
    yield f"### {name} {{#{anchor(name)}}}"

    # A class with attributes but no parameters is a result, which users do not call.
    has_parameters = any(parameter.args[0] == "param" for parameter in docstring.params)
    if has_parameters or not inspect.isclass(thing):
        yield call_block(name)
    yield prose(text.partition("\n\n")[0])
    if docstring.long_description:
        yield prose(docstring.long_description)
    yield from docstring_definitions(docstring)
    if inspect.isclass(thing):
        yield from member_definitions(thing)
    yield example_block(text)

    source = thing.__module__.removeprefix("gainbook.").replace(".", "/")
    yield f"[Chapter and source](../{source}.ipynb)"


def subpackage(name: str) -> str:
    module: str = getattr(gb, name).__module__
    return module.split(".")[1]


def purpose(name: str) -> str:
    """The first sentence of a public name's docstring."""
    first_line = inspect.cleandoc(getattr(gb, name).__doc__).split("\n")[0]
    return first_line.split(". ")[0].rstrip(".") + "."


def interface() -> Iterator[str]:
    """The paragraphs of the page on the public names."""
    for title, packages in SECTIONS.items():
        names = [name for name in gb.__all__ if subpackage(name) in packages]
        names.sort(key=str.lower)
        rows = [f"| {link(name)} | {purpose(name)} |" for name in names]
        yield f"## {title}"
        yield "| Name | Purpose |\n|---|-------|\n" + "\n".join(rows)
        for name in names:
            yield from entry(name)


def flags_as_code(text: str) -> str:
    return re.sub(r"(?<![`\w-])--[a-z-]+", r"`\g<0>`", text)


def option_row(usage: str, help_text: str) -> str:
    """A table row from the two columns that click prints, such as `--model [pcm|rsm]` and help."""
    flags = usage.split(" [")[0].replace(" / ", "`, `")
    meaning = " ".join(help_text.split())
    choices = re.search(r" \[(.*)\]", usage)
    if choices:
        listed = ", ".join(f"`{choice}`" for choice in choices[1].split("|"))
        meaning += f" One of {listed}."
    meaning = flags_as_code(meaning)
    # click ends the help with "[default: 5; x>=0]". The default moves to a last sentence.
    meaning = re.sub(r" \[default: ([^];]*)[^]]*\](.*)", r"\2 By default, `\1`.", meaning)
    meaning = re.sub(r"\[(required|x>=0)\]", r"(\1)", meaning)
    return f"| `{flags}` | {meaning} |"


def option_table(context: click.Context) -> str:
    rows = []
    for parameter in context.command.params:
        record = parameter.get_help_record(context)
        if record and isinstance(parameter, click.Option):
            rows.append(option_row(*record))
    return "| Option | Meaning |\n|---|-----|\n" + "\n".join(rows)


def command_line(command: click.Command = commands, name: str = "gainbook") -> Iterator[str]:
    """The paragraphs on a command, or on each command of a group."""
    if isinstance(command, click.Group):
        for word, inner in command.commands.items():
            yield from command_line(inner, f"{name} {word}")
        return
    context = click.Context(command, show_default=True)
    usage = " ".join(command.collect_usage_pieces(context))
    yield f"## {name}"
    yield f"```sh\n{name} {usage}\n```"
    yield flags_as_code(inspect.cleandoc(command.help or ""))
    yield option_table(context)


def rewritten_page(page: Path, paragraphs: Iterator[str]) -> str:
    """The page's own text, the marker, and these paragraphs."""
    own_text = page.read_text("utf-8").partition(MARKER)[0]
    return own_text + MARKER + "\n" + "\n\n".join(paragraphs) + "\n"


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    parts = {PAGES / "interface.md": interface(), PAGES / "command-line.md": command_line()}
    return {page: rewritten_page(page, paragraphs) for page, paragraphs in parts.items()}


def front_picture() -> bytes:
    """The front page's figure, which the README shows."""
    cells = json.loads(PAGES.with_name("index.ipynb").read_text("utf-8"))["cells"]
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    encoded = next(data["image/png"] for data in shown if "image/png" in data)
    return base64.b64decode("".join(encoded))


if __name__ == "__main__":
    for path, contents in pages().items():
        path.write_text(contents, "utf-8")
    PAGES.with_name("front.png").write_bytes(front_picture())
