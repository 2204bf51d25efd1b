"""Write the pages that come from the code.

Each public name has a page from its docstring. The other pages keep their own text down to the
marker. Below it stand the names by task, the commands with their options, or the plumbing.
"""

import base64
import doctest
import inspect
import json
import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from textwrap import indent
from typing import Any

import click
import docstring_parser
from contents import NOTEBOOKS, names_by_task, plumbing_by_job

import gainbook as gb
from gainbook.cli.app import main as commands

PAGES = NOTEBOOKS / "reference"
NAME_PAGES = PAGES / "python"
MARKER = "<!-- tools/reference.py writes the rest of this page -->\n"
EXAMPLE_IMPORTS = {
    "Path": "from pathlib import Path",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "gb": "import gainbook as gb",
}
CALL_WIDTH = 88  # characters of a call that fit on a line of the page


def prose(text: str | None) -> str:
    """A docstring's text as Markdown, with public names linked."""

    def linked_if_public(code: re.Match[str]) -> str:
        return link(code[1]) if code[1] in gb.__all__ else code[0]

    markdown = (text or "").replace("``", "`")
    return re.sub(r"`(\w+)`", linked_if_public, markdown)


def file_name(name: str) -> str:
    """A class has a prefix, since some file systems take `Link` and `link` for one name."""
    return f"class-{name.lower()}.md" if name[0].isupper() else f"{name}.md"


def link(name: str, folder: str = "") -> str:
    return f"[`{name}`]({folder}{file_name(name)})"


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


def parameter_definitions(docstring: docstring_parser.Docstring, kind: str) -> Iterator[str]:
    """The entries of one kind, which is "param" or "attribute"."""
    for parameter in docstring.params:
        if parameter.args[0] != kind:
            continue
        term = f"`{parameter.arg_name}`"
        if parameter.type_name:
            optional = ", optional" if parameter.is_optional else ""
            term += f" ({linked_types(parameter.type_name)}{optional})"
        yield definition(term, parameter.description)


def linked_types(text: str | None) -> str:
    """A description of a type, with the public classes linked."""
    return re.sub(r"\b[A-Z]\w+", lambda x: link(x[0]) if x[0] in gb.__all__ else x[0], text or "")


def sections(thing: Any, docstring: docstring_parser.Docstring) -> dict[str, list[str]]:
    """The entries under each heading of a name's page. Some have none."""
    return {
        "Parameters": list(parameter_definitions(docstring, "param")),
        "Attributes": list(parameter_definitions(docstring, "attribute")),
        "Methods and properties": list(member_definitions(thing)) if inspect.isclass(thing) else [],
        "Returns": [
            definition(linked_types(x.type_name), x.description) for x in docstring.many_returns
        ],
        "Raises": [definition(linked_types(x.type_name), x.description) for x in docstring.raises],
    }


def call_block(name: str) -> str:
    """A public name's signature as a block of code, broken after commas."""
    call = signature(f"gb.{name}", getattr(gb, name))
    lines = re.findall(rf".{{1,{CALL_WIDTH}}}(?:, |\)$)", call)
    code = "\n    ".join(line.rstrip() for line in lines)
    return f"```python\n{code}\n```"


def example_block(text: str) -> str:
    """A docstring's examples as code that runs, with what they print as comments."""
    code = ""
    for example in doctest.DocTestParser().get_examples(text):
        printed = example.want.replace("<BLANKLINE>\n", "")
        code += example.source + indent(printed, "# ")
    imports = [line for use, line in EXAMPLE_IMPORTS.items() if re.search(rf"\b{use}\W", code)]
    return "\n".join(["```python", *imports, "", f"{code}```"])


@cache
def exporting_notebooks() -> dict[str, str]:
    """The notebook of each module, which need not have the module's own path."""
    by_module = {}
    for path in NOTEBOOKS.glob("*/*.ipynb"):
        if directive := re.search(r"default_exp ([\w.]+)", path.read_text("utf-8")):
            by_module[f"gainbook.{directive[1]}"] = path.relative_to(NOTEBOOKS).as_posix()
    return by_module


def name_page(name: str, task: str) -> Iterator[str]:
    """The paragraphs on a public name."""
    thing = getattr(gb, name)
    text = inspect.getdoc(thing) or ""
    docstring = docstring_parser.parse(text, docstring_parser.DocstringStyle.NUMPYDOC)
    entries = sections(thing, docstring)
    yield f"# {name}"
    yield prose(text.partition("\n\n")[0])
    # A class with no parameters is a result, which users do not call.
    if entries["Parameters"] or not inspect.isclass(thing):
        yield call_block(name)
    if docstring.long_description:
        yield prose(docstring.long_description)
    for heading, definitions in entries.items():
        if definitions:
            yield f"## {heading}"
            yield from definitions
    yield "## Examples"
    yield example_block(text)

    task_anchor = re.sub(r"[^\w ]", "", task.lower()).replace(" ", "-")  # as Pandoc makes it
    yield (
        f"[Source](../../{exporting_notebooks()[thing.__module__]}) · "
        f"More for this task: [{task}](../interface.md#{task_anchor})"
    )


def purpose(name: str) -> str:
    """The first sentence of a public name's docstring."""
    first_line = inspect.cleandoc(getattr(gb, name).__doc__).split("\n")[0]
    return first_line.split(". ")[0].rstrip(".") + "."


def interface() -> Iterator[str]:
    """The paragraphs of the index of public names."""
    for task, names in names_by_task().items():
        rows = [f"| {link(name, 'python/')} | {purpose(name)} |" for name in names]
        yield f"## {task}"
        yield "| Name | Purpose |\n|---|-------|\n" + "\n".join(rows)


def cells_of(notebook: str) -> Any:
    return json.loads((NOTEBOOKS / notebook).read_text("utf-8"))["cells"]


def plumbing() -> Iterator[str]:
    """The paragraphs that list the notebooks outside the book, each with its first cell's text."""
    for job, notebooks in plumbing_by_job().items():
        rows = []
        for notebook in notebooks:
            title, _, question = "".join(cells_of(notebook)[0]["source"]).partition("\n\n> ")
            rows.append(f"| [{title.removeprefix('# ')}]({notebook}) | {question.strip()} |")
        yield f"## {job}"
        yield "| Notebook | Subject |\n|---|-----|\n" + "\n".join(rows)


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
    parts = {
        PAGES / "interface.md": interface(),
        PAGES / "command-line.md": command_line(),
        NOTEBOOKS / "inside.md": plumbing(),
    }
    texts = {page: rewritten_page(page, paragraphs) for page, paragraphs in parts.items()}
    for task, names in names_by_task().items():
        for name in names:
            texts[NAME_PAGES / file_name(name)] = "\n\n".join(name_page(name, task)) + "\n"
    return texts


def front_picture() -> bytes:
    """The front page's figure, which the README shows."""
    cells = cells_of("index.ipynb")
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    encoded = next(data["image/png"] for data in shown if "image/png" in data)
    return base64.b64decode("".join(encoded))


if __name__ == "__main__":
    for path in NAME_PAGES.glob("*.md"):  # so that a name which is gone leaves no page
        path.unlink()
    for path, contents in pages().items():
        path.write_text(contents, "utf-8")
    PAGES.with_name("front.png").write_bytes(front_picture())
