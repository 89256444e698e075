"""Follows the relative links of the README and the manual, with anchors as GitHub makes them."""

import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors_of(page):
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def links_of(page):
    """Gives each relative link as it is written, with its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        url = urlsplit(link)
        if not url.scheme:
            yield link, (page.parent / unquote(url.path or page.name)).resolve(), url.fragment


def dead_links_of(page):
    return [link for link, file, anchor in links_of(page)
            if not file.exists() or anchor and anchor not in anchors_of(file)]


class LinksTest(unittest.TestCase):
    def test_every_link_resolves(self):
        dead = [f"{page.name}: {link}" for page in [README, *PAGES] for link in dead_links_of(page)]
        self.assertFalse(dead, "\n" + "\n".join(dead))

    def test_the_readme_leads_to_every_page(self):
        linked = {file for _, file, _ in links_of(README)}
        self.assertTrue(PAGES)
        self.assertEqual([page.name for page in PAGES if page not in linked], [])

    def test_dead_links_are_noticed(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text("# Key/value, `once`\n## Twice\n## Twice\n"
                            "```sh\n# comment [a](fenced.md)\n```\n"
                            "[a](#keyvalue-once) [b](page.md#twice-1) [c](https://example.com/c)\n"
                            "`[d](quoted.md)` [e](gone.md) [f](#comment) [g](page.md#twice-2)\n")
            self.assertEqual(dead_links_of(page), ["gone.md", "#comment", "page.md#twice-2"])


if __name__ == "__main__":
    unittest.main()
