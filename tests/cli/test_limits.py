"""Input and SQL that would crash the program, overrun its memory or keep it from stopping."""

import functools
import gzip
import os
import signal
import subprocess
import time

import pytest

from tests.cli.test_transformations import define, pre
from tests.support.cli import PROGRAM, lakepact
from tests.support.project import column, errors_by_row, quarantined

LIMIT = ["--memory-limit", "256MiB"]
ENDLESS = "1 + (SELECT sum(hash(i)) FROM range(1000000000000) r(i))"
# All of its work lies within one vector of rows, where the engine does not look for an interrupt.
UNSTOPPABLE = "levenshtein(repeat(v, 300000), repeat(v || 'b', 300000))"


def as_rule(project, sql):
    return project.define(column("v"), quality=[{"id": "q", "type": "sql", "query": sql}])


def arguments(project, place, expression):
    """Of a command that evaluates `expression` on the column `v` of the project's source."""
    if place == "query":
        project.define(column("v")).run()
        return ["query", f"SELECT {expression} FROM t", "--warehouse", project.warehouse]
    if place == "rule":
        as_rule(project, f"({expression}) IS NOT NULL")
    elif place == "measure":
        quality = {"type": "sql", "query": f"SELECT count({expression}) FROM t", "mustBe": 1}
        project.define(column("v"), quality=[quality])
    elif place == "derive":
        define(project, "v out", pre(derive={"field": "out", "sql": expression}))
    else:
        define(project, "v out", pre(sql=f"SELECT *, {expression} AS out FROM source"))
    return project.arguments("run")


PLACES = ["rule", "measure", "derive", "sql", "query"]


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def measured(*args):
    """The exit code, what was said, and the peak memory in MiB."""
    with subprocess.Popen(
        [PROGRAM, *map(str, args)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        # The kernel's own count would begin at this test's size, which the child starts as.
        peak = 0
        while process.poll() is None:
            with open(f"/proc/{process.pid}/status") as status:
                sizes = [line.split()[1] for line in status if line.startswith("VmHWM")]
            peak = max([peak, *map(int, sizes)])
            time.sleep(0.005)
        return process.returncode, process.stdout.read(), peak >> 10


@functools.cache
def is_sanitized():
    """A sanitizer takes memory of its own."""
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    return "san.so" in libraries or b"__asan_init" in PROGRAM.read_bytes()


def assert_refused_within_the_limit(words, *args):
    code, said, peak = measured(*args, *LIMIT)
    assert code in (1, 2), said
    assert words in said, said
    assert peak < 256 or is_sanitized()


@pytest.mark.parametrize("place", PLACES)
def test_deep_json_is_refused_wherever_sql_runs(project, place):
    project.parquet(v=[nested(200_000)])
    result = lakepact(*arguments(project, place, "json_structure(v)"), check=2)
    assert "nested more than 1000 levels deep" in result.stderr


def test_every_function_that_descends_into_json_has_the_limit(project):
    project.define(column("v")).parquet(v=[nested(1000), nested(200_000), f'"{"[" * 2000}"']).run()
    for expression in [
        "json_contains(v, '1')",
        "json_merge_patch('{}', v)",
        "json_pretty(v)",
        "v.json_structure()",
        "json_group_structure(v::JSON)",
        "v::JSON::VARIANT",
        "v ->> '$..a'",
        "v -> '$..a'",
        "(SELECT count(*) FROM json_tree(v))",
    ]:
        query = ["query", "--warehouse", project.warehouse]
        select = f"SELECT ({expression}) IS NULL FROM t"
        lakepact(*query, f"{select} WHERE length(v) < 9000")
        assert "sql-limit" in lakepact(*query, select, check=2).stderr, expression


def test_deep_json_that_no_function_descends_into_is_loaded(project):
    as_rule(project, "json_valid(v)").parquet(v=[nested(200_000)])
    assert project.run().report["rows_accepted"] == 1


@pytest.mark.parametrize(
    "expression",
    [
        "len(range(1000000000))",
        "len(generate_series(1000000000, 1, -1))",
        "len(range(DATE '2000-01-01', DATE '2050-01-01', INTERVAL 1 SECOND))",
        "(SELECT count(*) FROM unnest(range(1000000000)))",
        "len(repeat('ab', 1000000000))",
        "len(repeat([1], 100000000))",
        "len(lpad('a', 2000000000, 'b'))",
        "len(rpad('a', 2000000000, 'b'))",
        "len(list_resize([1], 1000000000))",
        "bit_length(bitstring('1', 2000000000))",
        "len(printf('%1000000000d', 1))",
        "len(format('{:>1000000000}', 1))",
        "(SELECT max(repeat('a', 1000000 + i)) FROM range(2048) r(i))",
    ],
)
def test_a_result_beyond_the_memory_limit_is_refused(expression):
    assert_refused_within_the_limit("sql-limit", "query", f"SELECT {expression}")


@pytest.mark.parametrize("place", PLACES[:-1])
def test_a_contract_has_the_same_limit(project, place):
    command = arguments(project.csv("v", "a"), place, "len(repeat(v, 3000000000))")
    assert_refused_within_the_limit("too large for its memory", *command)


def test_the_checks_change_no_result_and_no_name():
    query = """SELECT lpad('7', 3, '0'), repeat('ab', 2) AS b, s.rpad('3', '!') AS c,
        range(DATE '2020-01-01', DATE '2020-01-03', '1 day')[2]::DATE AS d, len(range(5, 0)) AS e,
        repeat(NULL, 2) AS f, printf('%03d 1234567890', 5) AS g, TRY(s::INT) AS h,
        (SELECT count(*) FROM range(100000000)) AS i FROM (SELECT 'x' AS s)"""
    assert lakepact("query", query, "--format", "csv", *LIMIT).stdout.splitlines() == [
        "\"lpad('7', 3, '0')\",b,c,d,e,f,g,h,i",
        "007,abab,x!!,2020-01-02,0,,005 1234567890,,100000000",
    ]


@pytest.mark.parametrize(
    ("name", "start", "filler", "words"),
    [
        ("data.csv.gz", b"v\n1\n", b",", "a record is longer than 8 MiB"),
        ("data.csv.gz", b"", b",", "cannot read"),
        ("data.jsonl.gz", b'{"v": [', b"0,", "a record is longer than 8 MiB"),
        ("data.json.gz", b'[{"v": [', b"0,", "a record is longer than 8 MiB"),
    ],
)
def test_a_line_of_a_hundred_million_bytes_is_refused(project, name, start, filler, words):
    piece = gzip.compress(filler * (1_000_000 // len(filler)))
    project.define(column("v")).file(name, gzip.compress(start) + piece * 100)
    assert_refused_within_the_limit(words, *project.arguments("run"))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("data.csv", ["v", "1", "," * 3_000_000, "2"]),
        ("data.jsonl", ['{"v": 1}', "{" + '"a":0,' * 1_000_000 + '"v":0}', '{"v": 2}']),
    ],
)
def test_a_record_of_millions_of_fields_is_quarantined(project, name, lines):
    project.define(column("v")).file(name, "\n".join(lines) + "\n")
    report = project.run(*LIMIT).report
    assert errors_by_row(report) == {2: ["t.wellFormed"]}
    assert (len(quarantined(report)), report["rows_accepted"]) == (1, 2)


def test_a_header_of_millions_of_fields_is_refused(project):
    project.define(column("v")).csv("," * 3_000_000, "1")
    assert_refused_within_the_limit("more than 100000 fields", *project.arguments("run"))


def cpu_seconds(process):
    with open(f"/proc/{process.pid}/stat") as stat:
        fields = stat.read().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize(
    ("place", "expression", "number"),
    [
        *((place, ENDLESS, signal.SIGTERM) for place in PLACES),
        ("rule", UNSTOPPABLE, signal.SIGINT),
        ("query", UNSTOPPABLE, signal.SIGINT),
    ],
)
def test_a_signal_stops_long_sql_and_nothing_is_committed(project, place, expression, number):
    command = [PROGRAM, *arguments(project.csv("v", "a"), place, expression)]
    before = list(project.warehouse.rglob("snapshot-*"))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while cpu_seconds(process) < 1:
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            process.send_signal(number)
            # A second, and as much again for a busy machine.
            assert process.wait(timeout=2) == 130
        finally:
            process.kill()
        assert "interrupted" in process.stderr.read()
    assert list(project.warehouse.rglob("snapshot-*")) == before
