from tests.python.scripts import code_blocks, python
from tests.support.cli import ROOT


def test_the_examples_print_what_the_page_shows(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    expected = code_blocks("docs/guides/python.md", "text")
    assert expected
    assert python(code_blocks("docs/guides/python.md", "python"), tmp_path) == expected
