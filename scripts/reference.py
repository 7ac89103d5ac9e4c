"""Writes the manual's pages of commands and of diagnostic codes.

Usage: reference.py LAKEPACT

The commands and their flags come from the program LAKEPACT. The codes come from their declarations
in the headers, each with the comment above it.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- `make reference` writes this page. Change {} instead. -->"
DECLARATION = re.compile(r'((?:^///.*\n)*)^inline constexpr Code k\w+\{\s*"([^"]+)"', re.MULTILINE)

COMMANDS_OPENING = """\
# Commands and flags

This page lists every command with its flags, as `lakepact COMMAND --help` does. A flag overrides
what the contract says. One that is marked as repeatable may be given several times.
[Checking and running](../guides/running.md#exit-codes) explains the exit codes.
"""

CODES_OPENING = """\
# Diagnostic codes

Every error, warning and notice has a code, which stands in brackets:

```text
orders.odcs.yaml:10:32: error[unknown-logical-type]: "strng" is not a logical type
  at schema[0].properties[1].logicalType
  hint: did you mean "string"?
```

Codes stay the same from release to release, while messages may change. So a script should test the
`code` in a JSON report, and not the message. Many codes are an error in one place and a warning in
another. The codes in capitals come from [exporting a schema](schema-export.md).

## The codes
"""

# The codes that only the Python package raises, where the command has just an exit code.
PYTHON_CODES = {
    "not-passed": "Python's `raise_on_failure` found that the data did not pass its contract.",
    "view-behind": "In Python, a change is committed, but the Iceberg view or a catalog is behind.",
}

# The page that explains each command. A subcommand that is not listed has its parent's.
GUIDES = {
    "check": "../guides/running.md",
    "run": "../guides/running.md",
    "init": "../guides/init.md",
    "query": "../guides/query.md",
    "status": "../guides/monitoring.md",
    "decrypt": "../guides/masking.md",
    "table": "maintenance.md",
    "table alter": "../guides/evolution.md",
    "table expire": "../guides/history.md",
    "table purge": "../guides/erasure.md",
    "table tag": "../guides/history.md",
    "table rollback": "../guides/history.md",
    "table plan": "scan-planning.md",
    "schema": "schema-export.md",
    "export-odcs": "contracts.md",
    "lint": "../guides/lint.md",
    "diff": "../guides/diff.md",
    "lsp": "../guides/editor.md",
    "completion": "../start/install.md",
}

Command = dict[str, Any]


def describe(program: Path) -> list[Command]:
    """The commands. Only the engine knows the flags of those that `lakepact` hands to it."""
    core, engine = (
        json.loads(subprocess.check_output([path, "__describe"]))
        for path in (program, program.resolve().with_name("lakepact-engine"))
    )
    return list({command["name"]: command for command in core + engine}.values())


def walk(commands: list[Command], parent: str = "") -> Iterator[tuple[str, Command]]:
    for command in commands:
        name = f"{parent} {command['name']}".strip()
        yield name, command
        yield from walk(command["subcommands"], name)


def markdown(text: str) -> str:
    """Help text, with its flags set as code and nothing else taken for markup."""
    text = re.sub(r"([*\[\]])", r"\\\1", text).replace("<", "&lt;")
    return re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"`\g<0>`", text)


def table(header: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = ["| {} | {} |".format(*(c.replace("|", r"\|") for c in row)) for row in [header, *rows]]
    return "\n".join([lines[0], "|---|---|", *lines[1:]]) + "\n"


def option_row(option: dict[str, Any]) -> tuple[str, str]:
    names = option["names"].replace(",", ", ") if option["names"].startswith("-") else ""
    spelling = f"{names} {option['placeholder']}".strip()
    marks = ", ".join(mark for mark in ("required", "repeatable") if option[mark])
    return f"`{spelling}`", markdown(option["help"]) + (f" *({marks})*" if marks else "")


def command_section(name: str, command: Command) -> Iterator[str]:
    guide = GUIDES.get(name) or GUIDES[name.split()[0]]
    title = (ROOT / "docs/reference" / guide).read_text().partition("\n")[0].removeprefix("# ")
    yield f"{'###' if ' ' in name else '##'} {name}\n"
    yield f"{markdown(command['summary'])}. See [{title}]({guide}).\n"
    yield f"```sh\n{command['example']}\n```\n"
    if command["options"]:
        yield table(("Argument", "Meaning"), [option_row(option) for option in command["options"]])


def commands_page(program: Path) -> str:
    commands = list(walk(describe(program)))
    index = [
        (f"[`{name}`](#{name.replace(' ', '-')})", markdown(command["summary"]))
        for name, command in commands
        if not command["subcommands"]
    ]
    parts = [COMMANDS_OPENING, NOTICE.format("the help texts in src/front/cli") + "\n"]
    parts.append(table(("Command", "What it does"), index))
    parts += [part for name, command in commands for part in command_section(name, command)]
    return "\n".join(parts)


def codes_page() -> str:
    meanings = dict(PYTHON_CODES)
    for header in [*ROOT.glob("include/**/*.h"), *ROOT.glob("src/**/*.h")]:
        for comment, code in DECLARATION.findall(header.read_text()):
            if not comment or code in meanings:
                raise ValueError(f"{header}: {code} needs one declaration, under a /// comment")
            meanings[code] = " ".join(comment.replace("///", "").split())
    in_order = sorted(meanings, key=lambda code: (code.isupper(), code))
    # The site's search ranks a heading first, and a heading can be linked to.
    entries = [f"### {code}\n\n{meanings[code]}\n" for code in in_order]
    return "\n".join([CODES_OPENING, NOTICE.format("the comment on the code") + "\n", *entries])


def pages(program: Path) -> dict[Path, str]:
    folder = ROOT / "docs/reference"
    return {folder / "commands.md": commands_page(program), folder / "codes.md": codes_page()}


if __name__ == "__main__":
    for page, text in pages(Path(sys.argv[1])).items():
        page.write_text(text)
