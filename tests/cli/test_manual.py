"""The manual says what the program does."""

import re

import pytest

from scripts import reference
from tests.support.cli import PROGRAM, ROOT, lakepact
from tests.support.pages import check_page

WITH_EXAMPLES = [
    f"docs/reference/{page.name}"
    for page in sorted(ROOT.glob("docs/reference/*.md"))
    if "```console" in page.read_text()
]


@pytest.mark.parametrize("page", ["README.md", *WITH_EXAMPLES])
def test_a_page_shows_real_output(page, tmp_path):
    check_page(page, tmp_path)


def test_the_reference_is_that_of_this_program():
    for page, text in reference.pages(PROGRAM).items():
        assert page.read_text() == text, f"{page.name} is out of date: run `make reference`"


@pytest.mark.parametrize("name", ["run", "table plan", "schema export"])
def test_the_reference_has_the_flags_that_help_shows(name):
    shown = lakepact(*name.split(), "--help").stdout
    flags = set(re.findall(r"^ {2}(?:-\w,)? {1,8}(--[a-z-]+)", shown, re.MULTILINE))
    page = (ROOT / "docs/reference/commands.md").read_text()
    section = page.partition(f"# {name}\n")[2].partition("\n#")[0]
    assert flags - set(re.findall(r"--[a-z-]+", section)) == {"--help"}


def test_the_reference_has_the_codes_that_python_names():
    package = "".join(path.read_text() for path in ROOT.glob("python/lakepact/**/*.py"))
    named = set(re.findall(r'\bcode(?:, message)? ?==? ?"([a-z-]+)"', package))
    listed = set(re.findall(r"^### (.*)", reference.codes_page(), re.MULTILINE))
    assert set(reference.PYTHON_CODES) <= named <= listed


def test_the_overview_links_to_every_page():
    docs = ROOT / "docs"
    linked = set(re.findall(r"\]\(([\w/-]+\.md)", (docs / "README.md").read_text()))
    assert linked == {str(page.relative_to(docs)) for page in docs.glob("*/**/*.md")}


def test_the_readme_links_to_files_that_exist():
    """`make docs` checks the links of every other page."""
    links = re.findall(r"\]\(([^)#]+)", (ROOT / "README.md").read_text())
    assert links
    assert [link for link in links if not (ROOT / link).exists()] == []
