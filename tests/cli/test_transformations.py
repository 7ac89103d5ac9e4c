"""LakeLogic's transformations, links and schema policy."""

import datetime
from decimal import Decimal

import pytest
import yaml

from tests.support.project import (
    accepted,
    errors_by_row,
    has_only_attempts,
    quarantined,
    rule,
    tree,
)


def define(project, fields, *steps, **blocks):
    """`fields` is like "id:long! name:string#hash", where ! is required and # a mask."""
    model = []
    for spec in fields.split():
        spec, _, mask = spec.partition("#")
        name, _, kind = spec.rstrip("!").partition(":")
        field = {"name": name, "type": kind or "string", "required": spec.endswith("!")}
        model.append(field | ({"masking": mask} if mask else {}))
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": model}}
    if steps:
        document["transformations"] = list(steps)
    project.contract.write_text(yaml.safe_dump(document | blocks, sort_keys=False))
    return project


def pre(**step):
    return {"phase": "pre", **step}


def rows(report):
    return sorted((tuple(row.values()) for row in accepted(report)), key=repr)


def counts(report):
    return [
        report[f"rows_{key}"] for key in ("read", "added", "accepted", "quarantined", "removed")
    ]


def said(result):
    return result.stdout + result.stderr


def test_cleaning_comes_before_the_cast_and_the_rules(project):
    define(
        project,
        "id:long! price:decimal(6,2) ok:boolean city",
        {"rename": {"from": "ID_OLD", "to": "id"}},
        {"trim": {"fields": ["city"]}},
        {"upper": {"fields": ["city"]}},
        {"coalesce": {"field": "city", "sources": ["city", "town"], "default": "?"}},
        {"map_values": {"field": "ok", "mapping": {"ja": True, "nein": False}}},
        pre(derive={"field": "price", "sql": "replace(price, '$', '')"}),
        quality={
            "row_rules": [{"accepted_values": {"field": "city", "values": ["ULM", "?", "x"]}}]
        },
    )
    project.csv("id_old,price,ok,city,town", "1,$1.50,ja, ulm ,", "2,2,nein,,x", "3,$1.505,ja,,")
    result = project.run()
    assert rows(result.report) == [(1, Decimal("1.5"), True, "ULM"), (2, Decimal(2), False, "x")]
    assert errors_by_row(result.report) == {3: ["price.type"]}
    assert "unknown-column" not in said(result)


def test_rows_keep_their_record_and_every_one_is_counted(project):
    define(
        project,
        "id:long n:int tags tag",
        pre(filter="n > 0"),
        {"deduplicate": {"on": ["id"], "sort_by": ["n"]}},
        {"split": {"field": "tags", "delimiter": "|", "output": "tag"}},
        {"explode": {"field": "tag"}},
        {"derive": {"field": "n", "sql": "n * 10"}},
        quality={
            "row_rules": [
                {"name": "early", "sql": "tag <> 'b'"},
                {"name": "late", "sql": "n < 500", "phase": "post"},
            ]
        },
    )
    project.file("in/a.csv", "id,n,tags\n1,9,x\n1,10,a|b|c\n2,0,x\n")
    project.file("in/b.csv", "id,n,tags\n3,1.5,x\n,1,x\n4,1,x,ragged\n5,50,x\n")
    project.source = project.folder / "in"
    report = project.run().report
    assert rows(report) == [(1, 100, "a|b|c", "a"), (1, 100, "a|b|c", "c")]
    assert sorted((r["_source"][-5:], r["_row"], r["_errors"]) for r in quarantined(report)) == [
        ("a.csv", 2, ["early"]),
        ("b.csv", 1, ["n.type"]),
        ("b.csv", 2, ["id_required_for_dedup"]),
        ("b.csv", 3, ["t.wellFormed"]),
        ("b.csv", 4, ["late"]),
    ]
    assert counts(report) == [7, 2, 2, 5, 2]
    assert rule(report, "n.type")["value"] == 1


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("SELECT * FROM source WHERE id > 1", 3),
        ("SELECT DISTINCT id, n FROM source", 3),
        ("SELECT s.*, 1 AS one FROM (SELECT 2 AS k) JOIN source s ON k = id", 3),
        ("WITH w AS (FROM source) SELECT id, n FROM (SELECT * FROM w)", 3),
        ("SELECT id, min(n) AS n FROM source GROUP BY ALL", 3),
        ("SELECT id, n FROM source UNION SELECT 9, 9", 0),
    ],
)
def test_a_query_keeps_the_record_where_there_is_one(project, query, row):
    define(project, "id:long n:int", pre(sql=query), quality={"row_rules": [{"sql": "n > 0"}]})
    failed = rule(project.csv("id,n", "1,1", "1,1", "2,-1").check(check=1).report, "t.sql")
    assert [example["row"] for example in failed["examples"]] == [row]


@pytest.mark.parametrize(
    ("fields", "step", "expected"),
    [
        (
            "k! total:decimal(9,2)!",
            {"sql": "SELECT k, sum(qty * price) AS total FROM source GROUP BY k"},
            [("a", Decimal("1.3")), ("b", Decimal(6))],
        ),
        (
            "k most:int",
            {"rollup": {"group_by": ["k"], "aggregations": {"most": "max(qty)"}}},
            [("a", 10), ("b", 2)],
        ),
        (
            "k qty_x:int qty_y:int",
            {
                "pivot": {
                    "id_vars": ["k"],
                    "pivot_col": "kind",
                    "value_col": "qty",
                    "values": ["x", "y"],
                    "fill_value": 0,
                }
            },
            [("a", 3, 10), ("b", 2, 0)],
        ),
        (
            "key value",
            {"unpivot": {"value_vars": ["kind", "code"]}},
            [("code", "007"), ("kind", "x"), ("kind", "x"), ("kind", "y")],
        ),
        (
            "days:int",
            {"date_diff": {"field": "days", "from_col": "start", "to_col": "end"}},
            [(1,), (31,), (None,)],
        ),
        (
            "day:date",
            {"derive": {"field": "day", "sql": "to_date(\"end\", 'yyyyMMdd')"}},
            [(None,), (datetime.date(2024, 1, 2),), (datetime.date(2024, 2, 1),)],
        ),
    ],
)
def test_the_model_describes_the_result(project, fields, step, expected):
    define(project, fields, step).csv(
        "k,kind,qty,price,code,start,end",
        "a,x,3,0.1,007,2024-01-01,20240102",
        "a,y,10,0.1,,2024-01-01,20240201",
        "b,x,2,3,,2024-01-01,",
    )
    assert rows(project.run().report) == expected


def test_a_value_that_a_step_cannot_take_is_quarantined_and_never_rounded(project):
    define(
        project,
        "a b:long c:long",
        {"cast": {"columns": {"a": "int"}}},
        {"json_extract": {"field": "b", "source": "doc", "path": "$.b", "cast": "int"}},
        {"derive": {"field": "c", "sql": "CAST(word AS INT)"}},
    )
    good = {"a": "1", "doc": {"b": 2}, "word": "3"}
    project.jsonl(good, good | {"a": "1.5"}, good | {"doc": {"b": 2.5}}, good | {"word": "x"})
    report = project.run().report
    assert rows(report) == [("1", 2, 3)]
    assert errors_by_row(report) == {2: ["a.cast"], 3: ["b.json_extract"], 4: ["c.derive"]}


def test_typed_and_nested_columns(project):
    long = "a city with a name too long to be inlined"
    step = {"derive": {"field": "out", "sql": "at_.city || n"}}
    define(project, "at_:struct<city:string> out", step)
    for load in (
        lambda: project.parquet(at_=[{"city": long}], n=[1]),
        lambda: project.jsonl({"at_": {"city": long}, "n": 1}),
    ):
        assert rows(load().run("--strategy", "overwrite").report) == [({"city": long}, long + "1")]


def test_links(project):
    project.file("ref.csv", "id,name,zip,live\n1,one,007,true\n2,two,008,false\n")
    match = {"reference": "ref", "on": "id", "key": "id"}
    define(
        project,
        "id:long name r_zip",
        {"lookup": {"field": "name", "value": "name", "default_value": "?", **match}},
        {"join": {"fields": ["zip"], "prefix": "r_", **match}},
        links=[{"name": "ref", "path": "ref.csv", "type": "csv", "filter": "live"}],
        quality={"row_rules": [{"name": "known", "sql": "id < 3"}]},
    )
    report = project.csv("id", "1", "2", "3").run().report
    assert rows(report) == [(1, "one", "007"), (2, "?", None)]
    project.file("ref.csv", "id,name,zip,live\n1,one,007,true\n2,two,008,false,ragged\n")
    assert "record 2 of" in said(project.csv("id", "1").check(check=1))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"sql": "SELECT * FROM read_csv('data.csv')"}, "may not call read_csv"),
        ({"sql": "COPY source TO 'out.csv'"}, "sql-"),
        ({"derive": {"field": "x", "sql": "(SELECT 1 FROM 'data.csv')"}}, "may not name the file"),
        ({"filter": "idd > 0"}, "there is no column"),
        ({"lower": {"fields": ["nope"]}}, "there is no column"),
        ({"drop": {"columns": ["id"]}}, "leave no column"),
    ],
)
def test_a_step_that_cannot_run_stops_the_run(project, step, message):
    result = define(project, "id:long! n", step).csv("id,n", "1,1").run(check=1)
    assert message in said(result).replace("invalid-sql", "sql-invalid")
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize(
    "step",
    [
        {"derive": {"field": "copy", "sql": "lower(email)"}},
        {"derive": {"field": "copy", "sql": "to_json(source)"}},
        {"sql": "SELECT email, e AS copy FROM (SELECT email, email AS e FROM source)"},
        {"sql": "SELECT email, '' AS copy FROM source UNION ALL SELECT '', email FROM source"},
    ],
)
def test_a_masked_value_does_not_leak_into_another_column(project, step):
    define(project, "email#hash copy", step).csv("email", "secret@example.com")
    result = project.run(check=1)
    assert "--mask copy=none" in said(result)
    assert "secret" not in said(result)


def test_masks_hold_through_steps(project):
    define(
        project,
        "id:long email#redact",
        {"rename": {"from": "mail", "to": "email"}},
        pre(derive={"field": "user", "sql": "split_part(email, '@', 1)"}),
        pre(filter="id > 0"),
        {"sql": "SELECT id, email, user FROM source"},
        quality={"row_rules": [{"sql": "id < 5"}], "dataset_rules": [{"unique": "user"}]},
    )
    result = project.csv("id,mail", "1,secret@a", "2,secret@b", "x,secret@c", "7,secret@d").run()
    assert rule(result.report, "user_unique")["status"] == "warned"
    assert counts(result.report) == [4, 0, 2, 2, 0]
    assert "secret" not in said(result) + str(accepted(result.report) + quarantined(result.report))


def test_many_rows_keep_their_numbers(project):
    define(
        project,
        "id:long v:long",
        {"deduplicate": {"on": ["id"], "sort_by": ["v"]}},
        {"derive": {"field": "v", "sql": "v + 1"}},
        quality={"row_rules": [{"name": "r", "sql": "v % 70000 <> 69999"}]},
    )
    project.parquet(id=[i // 2 for i in range(300_000)], v=range(300_000))
    report = project.run().report
    assert list(errors_by_row(report)) == [70000, 140000, 210000, 280000]
    assert counts(report) == [300_000, 0, 149_996, 4, 150_000]


def test_an_empty_input_has_nothing_to_transform(project):
    step = pre(derive={"field": "net", "sql": "a - b"})
    define(project, "a:long", step, quality={"row_rules": [{"sql": "net > 0"}]})
    assert counts(project.jsonl().check().report) == [0] * 5


def test_unknown_fields(project):
    project.jsonl({"id": 1, "old": "x"}, {"id": 2, "extra": 1})
    step = {"drop": {"columns": ["old"]}}
    define(project, "id:long", step, schema_policy={"unknown_fields": "quarantine"})
    assert errors_by_row(project.run().report) == {2: ["t.unknownFields"]}
    assert "unknown-column" in said(define(project, "id:long").check())
    define(project, "id:long", schema_policy={"unknown_fields": "drop"})
    assert "unknown-column" not in said(project.check())


def test_strict_evolution_wants_every_column(project):
    define(project, "id:long note", schema_policy={"evolution": "strict"}).csv("id", "1")
    assert "strict" in said(project.run(check=1))
    assert not tree(project.warehouse)


def test_cast_to_string(project):
    server = {"type": "local", "path": ".", "cast_to_string": True}
    define(project, "id:long day:date", server=server).csv("id,day", "007,soon")
    assert rows(project.run().report) == [("007", "soon")]


def test_steps_spill_beyond_the_memory_limit(project):
    step = pre(derive={"field": "wide", "sql": "repeat(md5(CAST(id AS VARCHAR)), 16)"})
    define(project, "id:long", step, pre(filter="id >= 0"), {"drop": {"columns": ["wide"]}})
    report = project.parquet(id=range(400_000)).check("--memory-limit", "256MiB").report
    assert counts(report) == [400_000, 0, 400_000, 0, 0]
