"""Make the built site work with no network, fold its long code, and fail on a broken link.

Quarto adds jQuery and RequireJS, from a CDN, to each page that shows a DataFrame. None uses them.
"""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

UNUSED_SCRIPT = re.compile(
    r'<script src="https://[^"]*/(jquery|require)\.min\.js"[^>]*></script>'
    r"|<script[^>]*>define\('jquery'.*?</script>"
)
SOURCE = re.compile(
    r'<details open="" class="code-fold">\s*<summary>Exported source</summary>(.*?</details>)', re.S
)
REFERENCE = re.compile(r'<\w+ [^<>]*?\b(href|src)="([^"]+)"')
MOST_OPEN_LINES = 25  # about half a screen


def folded_source(cell: re.Match[str]) -> str:
    """A cell of the package under the names that it defines, closed if it would bury the prose."""
    body = cell[1]
    code = re.sub("<[^>]*>", "", body)
    names = re.findall(r"(?m)^(?:def|class) (\w+)", code)
    summary = "Source"
    if names:
        summary += " of " + ", ".join(f"<code>{name}</code>" for name in names)
    state = " open" if code.count("\n") <= MOST_OPEN_LINES else ""
    return f'<details{state} class="code-fold"><summary>{summary}</summary>{body}'


def works_offline(attribute: str, address: str, page: Path, pages: dict[Path, str]) -> bool:
    """A page may link to the web but load nothing from it, and a local target must exist."""
    url = urlsplit(address)
    if url.scheme:
        return attribute == "href" or url.scheme == "data"
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    if url.fragment and f'id="{url.fragment}"' not in pages.get(target, ""):
        return False
    return target.exists()


def main(site: Path) -> None:
    pages = {
        page.resolve(): UNUSED_SCRIPT.sub("", page.read_text("utf-8"))
        for page in site.rglob("*.html")
    }
    faults = []
    for page, html in pages.items():
        page.write_text(SOURCE.sub(folded_source, html), "utf-8")
        for attribute, address in REFERENCE.findall(html):
            if not works_offline(attribute, address, page, pages):
                faults.append(f"{page.name}: {address}")
    if faults:
        sys.exit("Broken or remote:\n" + "\n".join(faults))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
