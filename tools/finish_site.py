"""Finish the site that Quarto built: typeset it, add its font and pieces, and check every link."""

import json
import re
import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path
from urllib.parse import unquote, urlsplit

import typesetting
from bs4 import BeautifulSoup, Tag
from contents import plumbing_by_job
from pieces import FOLDER, PIECES

# Quarto adds jQuery and RequireJS, from a CDN, to each page that shows a DataFrame. None uses them.
UNUSED_SCRIPT = re.compile(
    r'<script src="https://[^"]*/(jquery|require)\.min\.js"[^>]*></script>'
    r"|<script[^>]*>define\('jquery'.*?</script>"
)
REFERENCE = re.compile(r'<\w+ [^<>]*?\b(href|src)="([^"]+)"')
# STIX Two Math, unchanged. The file carries its own copyright notice and Open Font License.
MATHS_FONT = "ziamath/fonts/STIXTwoMath-Regular.ttf"


def way_to_root(address: str) -> str:
    return "../" * address.count("/")


def add_pieces(text: Tag, site: Path, address: str) -> None:
    for place in text.select(".piece"):
        html = PIECES[str(place["data-piece"])](site, way_to_root(address))
        place.clear()
        place.append(BeautifulSoup(html, "html.parser"))


def link_equations(texts: dict[str, Tag]) -> None:
    """Link a page's own equations, and Fischer's, whose numbers mean the same on every page."""
    numbers = {address: typesetting.number_equations(text) for address, text in texts.items()}
    showings = Counter(chain(*numbers.values()))
    fischers = {
        number: f"{address}#eq-{number}"
        for address, own in numbers.items()
        for number in own
        if "." in number and showings[number] == 1
    }
    for address, text in texts.items():
        targets = {number: way_to_root(address) + target for number, target in fischers.items()}
        targets |= {number: f"#eq-{number}" for number in numbers[address]}
        typesetting.link_equations(text, targets)


def finish_pages(site: Path) -> None:
    pages = {}
    texts = {}
    for file in site.rglob("*.html"):
        page = BeautifulSoup(UNUSED_SCRIPT.sub("", file.read_text("utf-8")), "html.parser")
        text = page.select_one("main.content")
        assert text and text.h1 and page.title, f"{file} has no heading"
        address = file.relative_to(site).as_posix()
        if address != "index.html":  # Quarto would name a Markdown page after its file
            page.title.string = f"{text.h1.text.strip()} – gainbook"
        typesetting.fold_sources(text)
        typesetting.set_statements(text)
        typesetting.fold_solutions(text)
        typesetting.set_maths(text)
        typesetting.set_captions(text)
        typesetting.set_tables(text)
        pages[address] = page
        texts[address] = text
    link_equations(texts)
    (site / FOLDER).mkdir()
    for address, page in pages.items():
        add_pieces(texts[address], site, address)
        (site / address).write_text(str(page), "utf-8")


def hide_plumbing_from_search(index: Path) -> None:
    notebooks = chain(*plumbing_by_job().values())
    hidden = {notebook.removesuffix(".ipynb") + ".html" for notebook in notebooks}
    entries = json.loads(index.read_text("utf-8"))
    kept = [entry for entry in entries if urlsplit(entry["href"]).path not in hidden]
    index.write_text(json.dumps(kept), "utf-8")


def works_offline(attribute: str, address: str, page: Path, pages: dict[Path, str]) -> bool:
    """A page may link to the web but load nothing from it, and a local target must exist."""
    url = urlsplit(address)
    if url.scheme:
        return attribute == "href" or url.scheme == "data"
    target = (page.parent / unquote(url.path)).resolve() if url.path else page
    if url.fragment and f'id="{url.fragment}"' not in pages.get(target, ""):
        return False
    return target.exists()


def faulty_links(site: Path) -> Iterator[str]:
    pages = {page.resolve(): page.read_text("utf-8") for page in site.rglob("*.html")}
    for page, html in pages.items():
        for attribute, address in REFERENCE.findall(html):
            if not works_offline(attribute, address, page, pages):
                yield f"{page.name}: {address}"


def main(site: Path) -> None:
    finish_pages(site)
    hide_plumbing_from_search(site / "search.json")
    shutil.copy(str(distribution("ziamath").locate_file(MATHS_FONT)), site)
    faults = list(faulty_links(site))
    if faults:
        sys.exit("Broken or remote:\n" + "\n".join(faults))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
