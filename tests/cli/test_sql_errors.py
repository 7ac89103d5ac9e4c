"""Rules, steps and queries that raise an error for some rows, against a plain model."""

import json
import math
import random

import pytest

from tests.cli.test_transformations import define, pre
from tests.support.cli import lakepact
from tests.support.project import accepted, column, errors_by_row, rule

# DuckDB works on vectors of 2,048 rows.
SIZES = [28, 2047, 2048, 2049, 7000]


class Raised(Exception):
    pass


def strict(function, *operands):
    """Every operand is evaluated, and a null among them gives null."""

    def evaluate(row):
        values = [operand(row) for operand in operands]
        return None if None in values else function(*values)

    return evaluate


def checked(value, is_valid):
    if not is_valid:
        raise Raised
    return value


def to_int(text):
    return int(checked(text, text.isdigit()))


def or_null(evaluate):
    def tried(row):
        try:
            return evaluate(row)
        except Raised:
            return None

    return tried


def text(row):
    return row["v"]


def number(row):
    return row["n"]


# Some are of kinds that lakepact can foresee, and some it has to find row by row.
LEAVES = [
    ("n", number),
    ("CAST(v AS INT)", strict(to_int, text)),
    ("TRY_CAST(v AS INT)", or_null(strict(to_int, text))),
    ("CAST(floor(sqrt(n)) AS INT)", strict(lambda n: math.isqrt(checked(n, n >= 0)), number)),
    ("ascii(chr(CAST(n AS INT) + 1))", strict(lambda n: checked(n + 1, n >= -1), number)),
    ("list_sum([CAST(x AS INT) FOR x IN [v]])", strict(to_int, text)),
]


def expression(rng, depth):
    """SQL for an integer, and a function that gives it for a row or raises as the SQL does."""
    if depth == 0:
        return rng.choice(LEAVES)
    (a, left), (b, right) = (expression(rng, rng.randrange(depth)) for _ in range(2))
    return rng.choice(
        [
            (f"({a} + {b})", strict(lambda x, y: x + y, left, right)),
            (f"coalesce({a}, {b})", lambda r: right(r) if left(r) is None else left(r)),
            (
                f"CASE WHEN id % 2 = 0 THEN {a} ELSE {b} END",
                lambda r: left(r) if r["id"] % 2 == 0 else right(r),
            ),
            (f"TRY({a})", or_null(left)),
            (
                f"TRY(coalesce({a}, {b}))",
                or_null(lambda r: right(r) if left(r) is None else left(r)),
            ),
        ]
    )


def make_rows(rng, count):
    """The rows beside a vector's edge always hold the odd values."""
    rows = []
    for index in range(count):
        at_edge = index % 2048 in (0, 2047) or index == count - 1
        odd = [at_edge or rng.random() < 0.05 for _ in range(2)]
        v = rng.choice(["abc", f"x{index}", None]) if odd[0] else str(rng.randrange(90))
        n = rng.choice([-2 - index, None]) if odd[1] else rng.randrange(90)
        rows.append({"id": index + 1, "v": v, "n": n})
    return rows


def load(project, rows):
    return project.parquet(**{name: [row[name] for row in rows] for name in rows[0]})


def outcome(evaluate, row):
    try:
        return evaluate(row)
    except Raised:
        return Raised


def with_rules(project, **queries):
    quality = [{"id": name, "type": "sql", "query": sql} for name, sql in queries.items()]
    columns = [column("id", "integer"), column("v"), column("n", "integer")]
    return project.define(*columns, quality=quality)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("size", SIZES)
def test_random_rules_quarantine_the_rows_that_fail_or_raise(project, size, seed):
    rng = random.Random(f"{size}-{seed}")
    rules = {f"r{i}": expression(rng, i % 4) for i in range(8)}
    rows = make_rows(rng, size)
    with_rules(project, **{name: f"{sql} <> 7" for name, (sql, _) in rules.items()})
    expected = {}
    for row in rows:
        failed = [name for name, (_, model) in rules.items() if outcome(model, row) in (7, Raised)]
        if failed:
            expected[row["id"]] = failed
    assert errors_by_row(load(project, rows).run().report) == expected


@pytest.mark.parametrize("size", SIZES)
def test_random_steps_set_aside_the_rows_that_raise(project, size):
    rng = random.Random(size)
    (first, keeps), (second, derives) = expression(rng, 2), expression(rng, 3)
    rows = make_rows(rng, size)
    define(
        project,
        "id:long v n:long out:long",
        pre(filter={"sql": f"{first} IS DISTINCT FROM 7"}),
        pre(derive={"field": "out", "sql": second}),
    )
    errors, values = {}, {}
    for row in rows:
        if outcome(keeps, row) is Raised:
            errors[row["id"]] = ["t.filter"]
        elif keeps(row) != 7 and outcome(derives, row) is Raised:
            errors[row["id"]] = ["out.derive"]
        elif keeps(row) != 7:
            values[row["id"]] = derives(row)
    report = load(project, rows).run().report
    assert errors_by_row(report) == errors
    assert {row["id"]: row["out"] for row in accepted(report)} == values


def test_try_in_a_query_gives_null_for_the_rows_that_raise(project):
    rng = random.Random(1)
    rows = make_rows(rng, 5000)
    load(with_rules(project), rows).run()
    models = [expression(rng, 3) for _ in range(8)]
    query = "SELECT " + ", ".join(f"TRY({sql}) AS c{i}" for i, (sql, _) in enumerate(models))
    flags = ["--warehouse", project.warehouse, "--format", "jsonl"]
    lines = lakepact("query", f"{query} FROM t ORDER BY id", *flags).stdout.splitlines()
    assert [list(json.loads(line).values()) for line in lines] == [
        [or_null(model)(row) for _, model in models] for row in rows
    ]


@pytest.mark.parametrize(
    "predicate",
    [
        "CAST(v AS INT) >= 0",
        "CAST(v AS INT) + random() >= 0",
        "CASE WHEN v = 'abc' THEN error('no') ELSE true END",
        "CAST(v AS INT) IN (SELECT id FROM t UNION SELECT 9)",
        "CAST(v AS INT) <= (SELECT max(CAST(v AS INT)) FROM t)",
        "CAST(v AS INT) <= max(CAST(v AS INT)) OVER ()",
        "coalesce(nullif(n, 9), CAST(v AS INT) + CAST(v AS INT)) > 0",
        "v.ltrim()::INT > 0",
        "t.v::INT > 0",
    ],
)
def test_one_bad_value_among_fifty_is_quarantined(project, predicate):
    rows = [{"id": i, "v": "abc" if i == 9 else str(i), "n": i} for i in range(1, 51)]
    assert errors_by_row(load(with_rules(project, q=predicate), rows).run().report) == {9: ["q"]}


def test_a_step_tells_apart_the_rows_that_one_record_gave(project):
    define(
        project,
        "id:long part out:long",
        pre(split={"field": "parts", "delimiter": "|"}),
        pre(explode={"field": "parts", "output": "part"}),
        pre(derive={"field": "out", "sql": "CAST(part AS INT) + (SELECT 1)"}),
    )
    report = project.csv("id,parts", "1,1|x|3", "2,4").run().report
    assert sorted(row["out"] for row in accepted(report)) == [2, 4, 5]
    assert errors_by_row(report) == {1: ["out.derive"]}


def test_many_rows_that_raise_take_no_query_each(project):
    count = 400_000
    with_rules(project, cast="CAST(v AS INT) >= 0", root="sqrt(n) >= 0")
    project.parquet(
        id=range(count),
        v=[f"x{i}" if i % 3 == 0 else str(i) for i in range(count)],
        n=[-i if i % 3 == 0 else i for i in range(1, count + 1)][::-1],
    )
    # A query for each would take a minute.
    report = project.check(check=False, timeout=30).report
    assert (rule(report, "cast")["value"], rule(report, "root")["value"]) == (133_334, 133_333)
