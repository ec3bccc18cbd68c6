"""The code on the documentation's pages."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_blocks(page, *languages):
    """Each fenced block in one of these languages, in order, with its language."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in blocks if language in languages]


def run_page(page):
    """Run a page's Python from top to bottom, holding `pycon` blocks to the output they show."""
    names = {"__name__": "__main__"}
    for language, code in code_blocks(page, "python", "pycon"):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        example, complaints = doctest.DocTestParser().get_doctest(code, {}, page.name, None, 0), []
        example.globs = names
        doctest.DocTestRunner().run(example, out=complaints.append, clear_globs=False)
        assert not complaints, "".join(complaints)
