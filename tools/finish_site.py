"""Make the built site work with no network, fold its long code, and fail on a broken link.

Quarto adds jQuery and RequireJS, from a CDN, to each page that shows a DataFrame. None uses them.
"""

import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

UNUSED = re.compile(
    r'<script src="https://[^"]*/(jquery|require)\.min\.js"[^>]*></script>'
    r"|<script[^>]*>define\('jquery'.*?</script>"
)
SOURCE = re.compile(
    r'<details open="" class="code-fold">\s*<summary>Exported source</summary>(.*?</details>)', re.S
)


def folded(cell: re.Match[str]) -> str:
    """A cell of the package under the names that it defines, closed if it would bury the prose."""
    code = re.sub("<[^>]*>", "", cell[1])
    names = re.findall(r"(?m)^(?:def|class) (\w+)", code)
    summary = "Source" + " of " * bool(names) + ", ".join(f"<code>{x}</code>" for x in names)
    opened = " open" * (code.count("\n") <= 25)
    return f'<details{opened} class="code-fold"><summary>{summary}</summary>{cell[1]}'


def main(site: Path) -> None:
    pages = {p.resolve(): UNUSED.sub("", p.read_text("utf-8")) for p in site.rglob("*.html")}
    faults = []
    for page, html in pages.items():
        page.write_text(SOURCE.sub(folded, html), "utf-8")
        for attribute, address in re.findall(r'<\w+ [^<>]*?\b(href|src)="([^"]+)"', html):
            url = urlsplit(address)
            if url.scheme:
                sound = attribute == "href" or url.scheme == "data"
            else:
                target = (page.parent / unquote(url.path)).resolve() if url.path else page
                anchored = not url.fragment or f'id="{url.fragment}"' in pages.get(target, "")
                sound = target.exists() and anchored
            if not sound:
                faults.append(f"{page.name}: {address}")
    if faults:
        sys.exit("Broken or remote:\n" + "\n".join(faults))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
