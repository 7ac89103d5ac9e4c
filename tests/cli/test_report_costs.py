"""The start time, the duration and the bytes in each form of report."""

import re
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from tests.support.cli import lakepact
from tests.support.project import column


@pytest.fixture
def numbers(project):
    return project.define(column("n", "integer", options={"minimum": 0})).csv("n", "1", "2", "-3")


def test_the_times_lie_within_the_command(numbers):
    before = datetime.now(UTC) - timedelta(milliseconds=1)
    report = numbers.run().report
    started = datetime.fromisoformat(report["started_at"])
    assert before <= started < started + timedelta(milliseconds=report["duration_ms"])
    assert started + timedelta(milliseconds=report["duration_ms"]) <= datetime.now(UTC)


@pytest.mark.parametrize("form", ["paimon", "parquet"])
def test_the_bytes_are_those_of_the_files(numbers, form):
    report = numbers.run("--target-format", form).report
    written = sum(path.stat().st_size for path in numbers.warehouse.rglob("*.parquet"))
    assert (report["bytes_read"], report["bytes_written"]) == (9, written)


def test_what_commits_nothing_has_written_nothing(numbers):
    reports = [numbers.check(check=1), numbers.run("--dry-run")]
    reports.append(numbers.run("--max-quarantined", "0", check=1))
    assert {(each.report["bytes_read"], each.report["bytes_written"]) for each in reports} == {
        (9, 0)
    }
    numbers.run()
    assert numbers.run().report["bytes_written"] == 0


def test_the_other_forms(numbers):
    html, junit = numbers.folder / "r.html", numbers.folder / "r.xml"
    text = lakepact(*numbers.arguments("run"), "--report", html, "--report", junit).stdout
    cost = re.search(r"^Took +(\d+\.\d\d s from .* UTC, 9 B read, [\d.]+ KiB written)$", text, re.M)
    assert cost[1] in html.read_text()
    suite = ElementTree.parse(junit).find("testsuite")
    assert suite.get("timestamp").replace("T", " ") in cost[1]
    assert float(suite.get("time")) == pytest.approx(float(cost[1].split()[0]), abs=0.006)
    assert suite.find("properties/property[@name='bytes_read']").get("value") == "9"
