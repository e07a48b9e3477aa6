"""Reading the manual's Markdown."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = ROOT / "docs" / "guide"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    """The text of each of the page's code blocks in that language."""
    return [text for found, text in _FENCED.findall(page.read_text("utf-8")) if found == language]


def prose(page):
    """The page without its code blocks."""
    return _FENCED.sub("", page.read_text("utf-8"))
