import pytest

from tests.support.pages import check_page


@pytest.mark.parametrize("page", ["start/python-tutorial", "guides/python"])
def test_the_examples_print_what_the_page_shows(tmp_path, page):
    check_page(f"docs/{page}.md", tmp_path)
