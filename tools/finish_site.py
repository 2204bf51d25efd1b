"""Make the built site work with no network, and fail on a broken link.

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


def main(site: Path) -> None:
    pages = {p.resolve(): UNUSED.sub("", p.read_text("utf-8")) for p in site.rglob("*.html")}
    faults = []
    for page, html in pages.items():
        page.write_text(html, "utf-8")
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
