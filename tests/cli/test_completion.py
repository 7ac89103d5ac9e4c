import shlex

import pytest

from tests.support.cli import PROGRAM, lakepact
from tests.support.command_tree import all_commands, long_flags, subcommands
from tests.support.shells import complete

SETUP = {
    "bash": "source <(lakepact completion bash)",
    "zsh": "autoload compinit; compinit -u; source <(lakepact completion zsh)",
    "fish": "lakepact completion fish | source",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    (folder / "lake").mkdir()
    for name in ("lake.txt", "my orders.yaml", "rows.csv"):
        (folder / name).touch()
    return folder


def offered(*words):
    kind, *rows = lakepact("__complete", *words).stdout.splitlines()
    assert kind == "words"
    return sorted(row.partition("\t")[0] for row in rows)


def test_every_command_and_flag_of_the_help_is_offered():
    for command in all_commands():
        assert offered(*command, "--") == sorted(long_flags(command))
        if subcommands(command):
            assert offered(*command, "") == sorted(subcommands(command))


@pytest.mark.parametrize("shell", SETUP)
@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("sch", "schema"),
        ("table roll", "table rollback"),
        ("run --allow-e", "run --allow-empty"),
        ("run --var a=b --source table:x --strategy o", "... overwrite"),
        ("query 'FROM a' --format j", "... jsonl"),
        ("lint --format=sa", "lint --format=sarif"),
        ("schema export --asset a --output-format pa", "... paimon-json"),
        ("lint rows.csv my", "... 'my orders.yaml'"),
        ("check --source lake.txt ro", "... rows.csv"),
        ("check --source=ro", "check --source=rows.csv"),
        ("table list --warehouse la", "... lake"),
        ("table list --warehouse=la", "table list --warehouse=lake"),
        ("run --run-id ro", "... ro"),
        ("nonsense ro", "... ro"),
    ],
)
def test_tab(shell, typed, completed, folder):
    words = complete(shell, SETUP[shell], f"lakepact {typed}", folder, PROGRAM.parent)
    expected = completed.replace("...", typed.rpartition(" ")[0])
    assert [word.rstrip("/") for word in words] == ["lakepact", *shlex.split(expected)]


def test_an_unknown_shell_is_refused():
    assert 'did you mean "bash"' in lakepact("completion", "bsh", check=2).stderr
