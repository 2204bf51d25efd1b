"""The package's exported source."""


def modules(root):
    files = (p for p in (root / "gainbook").rglob("*.py") if not p.name.startswith("_"))
    return {p.relative_to(root): p.read_text(encoding="utf-8") for p in files}
