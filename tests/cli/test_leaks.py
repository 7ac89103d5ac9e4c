"""No protected value is in any file that lakepact writes, or in anything that it prints.

A seed plants the values and deals out sources and masks.
"""

import base64
import gzip
import itertools
import json
import os
import random
import re

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.cli import ROOT, lakepact
from tests.support.decoding import contents, traces
from tests.support.leaks.contracts import STANDARDS, STEPS, native, native_fields
from tests.support.leaks.deliveries import SOURCES
from tests.support.leaks.people import People

MASKS = ["redact", "nullify", "hash", "partial", "encrypt"]
STRATEGIES = ["append", "overwrite", "merge", "scd2"]
TARGETS = ["paimon", "parquet", "csv"]
FIRST, _, LAST = os.environ.get("LAKEPACT_LEAK_SEEDS", "1").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)


def dealt(seed, choices):
    """Each of `choices` once, in the seed's order, then again in another."""
    shuffler = random.Random(seed)
    while True:
        yield from shuffler.sample(list(choices), len(choices))


def journeys(seed):
    sources, masks = dealt(seed, SOURCES), dealt(seed, MASKS)
    for standard, strategy, target in itertools.product(STANDARDS, STRATEGIES, TARGETS):
        mask = next(masks)
        # A dimension compares stored values, so it refuses those that differ each time.
        mask = "hash" if (strategy, mask) == ("scd2", "encrypt") else mask
        yield seed, standard, next(sources), strategy, target, mask


class Lake:
    """Runs commands, and keeps all that they write and print."""

    def __init__(self, project, seed):
        self.project = project
        self.people = People(seed)
        self.results = []
        self.piped = None
        self.reports = project.warehouse / "_reports"
        self.reports.mkdir(parents=True)
        self.temporary = project.warehouse / "_temporary"
        self.temporary.mkdir()
        self.env = os.environ | {
            "LAKEPACT_PII_SALT": self.people.secret() + self.people.word(24),
            "LAKEPACT_PII_KEY": self.people.secret() + self.people.word(24),
            "TMPDIR": str(self.temporary),
        }

    def call(self, *arguments, **options):
        self.results.append(lakepact(*arguments, env=self.env, **options))
        return self.results[-1]

    def deliver(self, kind, records):
        stem = self.project.folder / f"delivery{len(self.results)}"
        self.project.source, self.piped = SOURCES[kind](stem, records, self.people.email())

    def judge(self, command, *flags, check=True):
        """Gives the JSON report, if there is one. The text form is printed."""
        stem = self.reports / str(len(self.results))
        reports = [f"--report={stem}.{ending}" for ending in ["html", "xml", "json"]]
        arguments = [*self.project.arguments(command), *flags, *reports]
        self.call(*arguments, input=self.piped, check=check)
        report = stem.with_suffix(".json")
        return json.loads(report.read_text()) if report.exists() else None

    def run(self, *flags, **options):
        return self.judge("run", "--max-quarantined", "100", *flags, **options)

    def leaks(self):
        return traces(self.project.warehouse, *self.people.secrets, results=self.results)


def travel(lake, standard, source, strategy, target, mask, *flags):
    """Two deliveries, and for a table a replay under a looser contract."""
    flags = ["--strategy", strategy, "--target-format", target, *flags]
    if target == "paimon":
        flags += ["--option", "metadata.iceberg.format-version=3"]
    STANDARDS[standard](lake.project, mask)
    for day in range(2):
        start = 1 + day * (4 if strategy in ("merge", "scd2") else 20)
        lake.deliver(source, lake.people.delivery(range(start, start + 12), 100 + day * 100))
        if day == 1:
            lake.run(*flags, "--dry-run")
        report = lake.run(*flags)
        assert report["rows_accepted"] == 12
        assert report["rows_quarantined"] >= 10
    failed = lake.reports / ("failed.csv" if target == "csv" else "failed.parquet")
    lake.judge("check", "--failed-rows", failed, check=1)
    assert failed.exists()
    if target != "paimon":
        return
    # Only a row without a stray value passes, since an accepted row is stored as it is.
    lake.deliver(source, [lake.people.person(300), lake.people.person(301, age=-1)])
    lake.run(*flags, *(["--allow-shrink"] if strategy == "overwrite" else []))
    STANDARDS[standard](lake.project, mask, youngest=-1)
    replay = ["--strategy", "append", *flags[2:]] if strategy == "overwrite" else flags
    assert lake.run(*replay, "--replay")["rows_accepted"] == 1
    for command in ["describe", "history", "compact", "verify"]:
        lake.call("table", command, "t", "--warehouse", lake.project.warehouse)


@pytest.mark.parametrize(
    ("seed", "standard", "source", "strategy", "target", "mask"),
    [journey for seed in SEEDS for journey in journeys(seed)],
)
def test_a_journey(project, seed, standard, source, strategy, target, mask):
    lake = Lake(project, seed)
    travel(lake, standard, source, strategy, target, mask)
    assert not lake.leaks()


@pytest.mark.parametrize(
    ("column", "kinds"),
    [
        ("user", {"parquet", "avro", "text"}),
        ("email", {"parquet", "avro", "text"}),
        ("salary", {"parquet", "avro", "text", "json", "message"}),
        ("card.number", {"parquet", "text", "json", "message"}),
    ],
)
def test_a_broken_mask_is_found(project, column, kinds):
    lake = Lake(project, SEEDS[0])
    travel(lake, "odcs", "csv", "merge", "paimon", "redact", "--mask", f"{column}=none")
    assert {kind for kind, _, _ in lake.leaks()} >= kinds
    assert {kind for _, kind, _ in contents(project.warehouse)} >= {"avro", "puffin"}


def test_the_search_sees_through_each_encoding(tmp_path):
    value, number = "needlevalue", 918273645546372
    pq.write_table(pa.table({"a": [value * 9]}), tmp_path / "a.parquet", write_statistics=False)
    with (tmp_path / "b.avro").open("wb") as file:
        fastavro.writer(file, "long", [number], codec="deflate")
    (tmp_path / "c.json").write_text(json.dumps({"note": '["\\u006eeedlevalue"]'}))
    (tmp_path / "d.gz").write_bytes(gzip.compress(value.upper().encode()))
    (tmp_path / "e.txt").write_bytes(b"x" + base64.b64encode(b"12" + value.encode()))
    (tmp_path / "f.html").write_text("&#110;eedlevalue")
    (tmp_path / "g=%6Eeedlevalue").mkdir()
    (tmp_path / "clean.txt").write_text("needle value")
    assert [place.name[0] for _, place, _ in traces(tmp_path, value, number)] == list("abcdefg")


def test_every_documented_step_is_covered():
    text = (ROOT / "docs/reference/transformations.md").read_text().partition("## Steps")[2]
    cells = re.findall(r"^\| (`.*?`) \|", text.partition("\n## ")[0], re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(cells))) == set(STEPS)


@pytest.mark.parametrize(
    ("seed", "step", "mask"),
    [(seed, *pair) for seed in SEEDS for pair in zip(STEPS, dealt(seed, MASKS), strict=False)],
)
def test_a_transformation(project, seed, step, mask):
    lake = Lake(project, seed)
    people = lake.people
    known = [f"{n},{people.email()},{people.email()}\n" for n in range(1, 13)]
    (project.folder / "known.csv").write_text("".join(["n,address,out\n", *known]))
    native(
        project,
        [*native_fields(mask), {"name": "out", "type": "string", "masking": mask}],
        links=[{"name": "known", "path": "known.csv"}],
        transformations=[{step: STEPS[step]}],
        quality={"row_rules": [{"name": "late", "sql": "n <> 2", "phase": "post"}]},
    )
    records = people.delivery(range(1, 13), 100)
    for record in records:
        record["aliases"] = [people.secret(), people.secret()]
        record["born"] = people.secret() if record["n"] == 3 else "2020-01-01"
    lake.deliver("csv", records)
    report = lake.run()
    assert report["rows_accepted"] >= 10
    assert report["rows_quarantined"] >= 12 or step == "deduplicate"
    assert not lake.leaks()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("soft", [False, True])
def test_change_data(project, seed, soft):
    lake = Lake(project, seed)
    deletes = {"soft_deletes": {"enabled": True}} if soft else {}
    native(project, native_fields("encrypt"), primary_key=["user"], **deletes)
    for operation in ["I", "U", "D"]:
        records = lake.people.delivery(range(1, 13), 100)
        # No rule judges the values of a delete, so a stray one in it would be accepted.
        records = [record for record in records if operation != "D" or record["n"] < 100]
        lake.deliver("jsonl", [record | {"op": operation} for record in records])
        assert lake.run("--strategy", "merge", "--op-column", "op")["rows_accepted"] >= 12
    lake.deliver("jsonl", [lake.people.person(50, op=lake.people.email())])
    assert lake.run("--strategy", "merge", "--op-column", "op")["rows_accepted"] == 0
    assert not lake.leaks()


@pytest.mark.parametrize("strategy", ["append", "merge", "scd2"])
def test_a_repeated_key(project, strategy):
    lake = Lake(project, SEEDS[0])
    STANDARDS["odcs"](project, "redact")
    lake.deliver("csv", [lake.people.person(1), lake.people.person(1)])
    assert "repeated_keys" in json.dumps(lake.run("--strategy", strategy, check=1))
    assert not lake.leaks()


def test_partitions(project):
    lake = Lake(project, SEEDS[0])
    native(project, native_fields("hash"), materialization={"partition_by": ["note", "user"]})
    lake.deliver("csv", lake.people.delivery(range(1, 4), 100))
    lake.run("--strategy", "overwrite")
    lake.judge("run", "--strategy", "overwrite", check=1)
    lake.run("--strategy", "overwrite", "--partition", "user=x", check=False)
    assert lake.results[-1].returncode != 0
    assert not lake.leaks()


BROKEN = {
    "no_header.csv": "u{0}1,1,{0}@example.com,30,ok,1,,x\n" * 3,
    "a_value_like_a_name.csv": "u{0}1,1,{0},30,user,1,,x\n" * 3,
    "equal_values.csv": "{0},{0},1\n" * 3,
    "open_quote.csv": 'user,n,email\na,1,"{0}\nc,2,{0}\n',
    "bad_bytes.csv": "user,n,email\na,1,{0}\xff\x81\n",
    "keyed_by_address.json": '[{{"user": "a", "{0}@example.com": 1}}]',
    "cut_off.json": '[{{"user": "u{0}1", "email": "{0}',
    "bare_word.json": '[{{"user": u{0}1}}]',
    "not.parquet": "user,email\nu{0}1,{0}\n",
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file(project, name):
    lake = Lake(project, SEEDS[0])
    project.file(name, BROKEN[name].format(lake.people.mark).encode("latin-1"))
    STANDARDS["odcs"](project, "redact")
    lake.run(check=False)
    native(project, native_fields("redact"), transformations=[{"trim": {"fields": ["user"]}}])
    lake.run("--table", "other", check=False)
    lake.call("init", "--from", project.source, check=False)
    for result in lake.results:
        assert result.returncode in (0, 1, 2)
        assert "invalid-argument" not in result.stderr
    assert name in lake.results[0].stdout + lake.results[0].stderr
    assert not lake.leaks()


@pytest.mark.parametrize(
    ("seed", "strategy", "standard"),
    [(s, *pair) for s in SEEDS for pair in zip(STRATEGIES, dealt(s, STANDARDS), strict=False)],
)
def test_a_complete_purge_leaves_no_trace(project, seed, strategy, standard):
    lake = Lake(project, seed)
    nick = lake.people.nick(1)
    travel(lake, standard, "csv", strategy, "paimon", "hash")
    lake.deliver("jsonl", [lake.people.person(400, nick=nick), lake.people.person(1, age=-2)])
    lake.run("--strategy", strategy, *(["--allow-shrink"] if strategy == "overwrite" else []))
    tables = project.warehouse / "default.db"
    assert {kind for kind, _, _ in traces(tables, nick)} >= {"parquet", "avro"}
    purge = ["table", "purge", "t", "--warehouse", project.warehouse, "--format", "json"]
    assert lake.call(*purge, "--where", f"nick = '{nick}'").report["complete"]
    assert not traces(tables, nick)
    assert traces(tables, lake.people.nick(200))
    assert not lake.leaks()
