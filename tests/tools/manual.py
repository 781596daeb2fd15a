"""The code in the README and the manual."""

import re
from collections import namedtuple

from command import ROOT

Block = namedtuple("Block", "page line language code")

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language=None, page=None):
    found = []
    for path in PAGES:
        text = path.read_text()
        for match in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.M | re.S):
            line = text.count("\n", 0, match.start()) + 2
            found.append(Block(path.name, line, *match.groups()))
    return [each for each in found
            if language in (None, each.language) and page in (None, each.page)]
