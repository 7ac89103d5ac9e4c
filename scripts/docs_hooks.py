"""Hooks by which MkDocs builds pages that are written to read well on a git host."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parent.parent
# The pages that lie at the repository's root, with their places in the site.
ROOT_PAGES = {
    "ARCHITECTURE.md": "internals/architecture.md",
    "CHANGELOG.md": "internals/changelog.md",
    "CONTRIBUTING.md": "internals/contributing.md",
}
RELATIVE_LINK = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
CODE_SPAN = re.compile(r"(`+).+?\1")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for name, place in ROOT_PAGES.items():
        files.append(File.generated(config, place, abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    folder = Path(str(page.file.abs_src_path)).resolve().parent.relative_to(ROOT).as_posix()

    def link_in_site(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(folder, link[0]))
        place = ROOT_PAGES.get(target) or posixpath.relpath(target, "docs")
        return posixpath.relpath(place, posixpath.dirname(page.file.src_uri) or ".")

    # In a table, a git host needs `a\|b` for a pipe in code, and MkDocs would show the backslash.
    def unescape_pipes(row: re.Match[str]) -> str:
        return CODE_SPAN.sub(lambda code: code[0].replace(r"\|", "|"), row[0])

    return TABLE_ROW.sub(unescape_pipes, RELATIVE_LINK.sub(link_in_site, markdown))
