"""Finds private names that would change another file's meaning in a unity build.

Usage: private_names.py BUILD_DIR

The files of a target are compiled together, so a function in one file's anonymous namespace can
hide or overload the one that a later file means, and the compiler may say nothing. This reads the
text as clang-format leaves it, in which only a namespace's own declarations start a line.
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMENT_OR_STRING = re.compile(r'R"\((?s:.*?)\)"|"(?:\\.|[^"\\\n])*"|//.*')
ANONYMOUS = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{$", re.MULTILINE)
# A function or a constant. A clash of types is always a compile error.
DECLARED = re.compile(
    r"^(?!using|class|struct|enum|namespace|template|static_assert)[\w\[][^(={;\n]*?"
    r"(?<![:\w])([A-Z]\w*[a-z]\w*(?=\()|k[A-Z]\w*(?=\[| =|\{))",
    re.MULTILINE,
)


def declared_in(text: str) -> set[str]:
    return set(DECLARED.findall(COMMENT_OR_STRING.sub("", text)))


def takes_from_outside(code: str, name: str) -> bool:
    """Whether the code uses the name without a qualifier, and has no method of that name."""
    method = rf"^  [\w\[][^(=\n]* {name}\(.*\{{|::{name}\(.*\{{$"
    is_used = re.search(rf"(?<![\w.>:]){name}\b", code) is not None
    return is_used and not re.search(method, code, re.MULTILINE)


def clashes(files: list[Path], public: set[str]) -> Iterator[str]:
    texts = {file: file.read_text() for file in files}
    code = {file: COMMENT_OR_STRING.sub("", text) for file, text in texts.items()}
    declared = {file: declared_in(text) for file, text in texts.items()}
    private = {file: declared_in("".join(ANONYMOUS.findall(text))) for file, text in texts.items()}
    spaces = {
        file: {f"{name}::" for name in NAMESPACE.findall(code[file])} or {""} for file in files
    }
    for file in files:
        for other in files:
            sees = any(space.startswith(tuple(spaces[file])) for space in spaces[other])
            if other == file or not sees:
                continue
            is_beside = file < other and spaces[file] & spaces[other]
            twice = private[file] & private[other] if is_beside else set()
            hiding = (private[file] & public) - declared[other]
            for name in sorted(twice | {n for n in hiding if takes_from_outside(code[other], n)}):
                yield f"{file.relative_to(ROOT)}: rename {name}, which {other.name} uses too"


def main(build_dir: str) -> int:
    targets: dict[str, list[Path]] = defaultdict(list)
    for entry in json.loads(Path(build_dir, "compile_commands.json").read_text()):
        if Path(entry["file"]).is_relative_to(ROOT / "src"):
            targets[entry["output"].partition(".dir/")[0]].append(Path(entry["file"]))
    headers = [*ROOT.glob("src/**/*.h"), *ROOT.glob("include/**/*.h")]
    public = {name for header in headers for name in declared_in(header.read_text())}
    found = [clash for files in targets.values() for clash in clashes(files, public)]
    for clash in found:
        print(clash)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
