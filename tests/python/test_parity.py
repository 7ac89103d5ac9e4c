"""Every command and flag of the command line has its function and keyword in Python."""

import inspect
import json
import subprocess
from typing import Unpack, get_args, get_origin

import lakepact
import pytest
from lakepact import Table, iceberg

from tests.support.cli import PROGRAM

FUNCTIONS = {
    "check": lakepact.check,
    "run": lakepact.run,
    "init": lakepact.init,
    "query": lakepact.query,
    "status": lakepact.status,
    "decrypt": lakepact.decrypt,
    "lint": lakepact.lint,
    "diff": lakepact.diff,
    "export-odcs": lakepact.to_odcs,
    "schema export": lakepact.export_schema,
    "table list": lakepact.list_tables,
    "table create": lakepact.create_table,
    "table write": lakepact.write_table,
    "table drop": lakepact.drop_table,
    "table rename": lakepact.rename_table,
    "table plan": iceberg.plan,
}
# They serve an editor or a shell, or list what the types of `export_schema` list.
NOT_FOR_PROGRAMS = {"lsp", "completion", "schema formats"}

KEYWORDS = {
    "--add-column": "add_columns",
    "--drop-column": "drop_columns",
    "--from": "source",
    "--mask": "masks",
    "--mask-format": "mask_formats",
    "--null-value": "null_values",
    "--number-unit": "number_units",
    "--option": "options",
    "--output-format": "format",
    "--rename-column": "rename_columns",
    "--skip-row": "skip_rows",
    "--skip-rule": "skip_rules",
    "--var": "variables",
    "--widen-column": "widen_columns",
    # An empty list stands for these two.
    "--no-partitions": "partition_by",
    "--no-primary-key": "primary_key",
}
OWN_FUNCTIONS = {
    ("run", "--follow"): lakepact.follow,
    ("table maintain", "--all-tables"): lakepact.maintain_tables,
    ("table purge", "--all-tables"): lakepact.purge_tables,
    ("table tag", "--delete"): Table.untag,
}
# A call returns its result, which the program prints or saves as it likes.
OUTPUT_FLAGS = {"--format", "--report", "-o"}


def walk(commands, parent=""):
    for command in commands:
        name = f"{parent} {command['name']}".strip()
        if command["subcommands"]:
            yield from walk(command["subcommands"], name)
        else:
            yield name, [option["names"].split(",")[0] for option in command["options"]]


def keywords_of(function):
    for name, parameter in inspect.signature(function).parameters.items():
        if get_origin(parameter.annotation) is Unpack:
            yield from get_args(parameter.annotation)[0].__optional_keys__
        else:
            yield name


def lacking(command, flags):
    group, _, name = command.partition(" ")
    method = getattr(Table, name, None) if group == "table" else None
    functions = [FUNCTIONS[command]] if command in FUNCTIONS else method and [Table, method]
    if not functions:
        return [command]
    if command == "run":
        functions.append(lakepact.follow)
    keywords = {keyword for function in functions for keyword in keywords_of(function)}
    return [
        f"{command} {flag}"
        for flag in flags
        if flag.startswith("-")
        and flag not in OUTPUT_FLAGS
        and (command, flag) not in OWN_FUNCTIONS
        and KEYWORDS.get(flag, flag[2:].replace("-", "_")) not in keywords
    ]


def test_python_lacks_no_command_and_no_flag():
    commands = {}
    for program in (PROGRAM, PROGRAM.resolve().with_name("lakepact-engine")):
        described = json.loads(subprocess.check_output([program, "__describe"]))
        commands |= {command["name"]: command for command in described}
    flags = dict(walk(commands.values()))
    assert flags.keys() >= FUNCTIONS.keys() | NOT_FOR_PROGRAMS
    assert "--dry-run" in flags["table purge"]
    wanted = sorted(flags.keys() - NOT_FOR_PROGRAMS)
    assert [gap for command in wanted for gap in lacking(command, flags[command])] == []


@pytest.mark.parametrize(
    ("command", "gap"),
    [("vacuum", "vacuum"), ("table shrink", "table shrink"), ("table tag", "table tag --new")],
)
def test_a_gap_is_noticed(command, gap):
    assert lacking(command, ["--warehouse", "--new"]) == [gap]
