"""With `--format json`, exit 2 prints one JSON document, which has an `error`."""

import shutil
import subprocess

import yaml

from tests.support.cli import PROGRAM, lakepact
from tests.support.command_tree import all_commands
from tests.support.project import column


def error_of(*arguments, **options):
    result = lakepact(*arguments, check=2, **options)
    error = result.report["error"]
    assert error["severity"] == "error"
    assert error["message"] in result.stderr
    return error


def test_a_usage_error_of_each_command():
    for command in all_commands():
        assert error_of(*command, "--format", "json", "--bogus")["code"] == "invalid-argument"
    assert "--contract" in error_of("run", "--format=json", "--contrat", "c.yaml")["hint"]


def test_a_failure_of_each_program(tmp_path):
    for arguments in [
        ["check", "--contract", "absent.yaml"],
        ["diff", "absent.yaml", "absent.yaml"],
        ["table", "describe", "absent"],
    ]:
        assert error_of(*arguments, "--format", "json", cwd=tmp_path)["code"] == "not-found"


def test_a_report_gains_the_error(project):
    contract = yaml.safe_load(project.define(column("n")).contract.read_text())
    result = lakepact("lint", project.contract, "absent.yaml", "--format", "json", check=2)
    assert (result.report["files"], result.report["error"]["code"]) == (2, "not-found")

    contract["schema"].append({"name": "u", "properties": [column("m")]})
    project.contract.write_text(yaml.safe_dump(contract))
    project.file("t.csv", "n\nx\n")
    report = project.run("--all-assets", "--source", "u=absent.csv", check=2).report
    assert [each["committed"] for each in report["assets"]] == [True, False]
    assert report["error"] == report["assets"][1]["error"]
    assert report["error"]["code"] == "not-found"


def test_a_missing_engine(tmp_path):
    alone = shutil.copy(PROGRAM, tmp_path)
    done = subprocess.run([alone, "run", "--format", "json"], capture_output=True, check=False)
    assert done.returncode == 2
    assert yaml.safe_load(done.stdout)["error"]["code"] == "io"


def test_other_formats_print_nothing():
    assert lakepact("check", "--contract", "absent.yaml", "--format", "junit", check=2).stdout == ""
