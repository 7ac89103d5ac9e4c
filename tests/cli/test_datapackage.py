"""Running a Data Package: its paths, dialects and spellings."""

import json
from datetime import UTC, date, datetime

import pytest

from tests.support.cli import lakepact
from tests.support.project import CASES, accepted, column, errors_by_row, has_only_attempts, rule

ID = {"name": "id", "type": "integer"}


def package(project, *fields, schema=None, **resource):
    resource = {"name": "t", "path": "data.csv", **resource}
    resource["schema"] = {"fields": list(fields), **(schema or {})}
    project.contract = project.folder / "datapackage.json"
    project.contract.write_text(json.dumps({"name": "p", "resources": [resource]}))
    return project


def without_source(project, command="run", check=True):
    target = ["--warehouse", project.warehouse] if command == "run" else []
    arguments = ["--contract", project.contract, "--format", "json", *target]
    return lakepact(command, *arguments, check=check)


@pytest.mark.parametrize("exported", [False, True])
def test_stripping_a_unit_keeps_the_sign(project, exported):
    original = CASES / "signed-formatted-number/datapackage.json"
    if exported:
        project.file("data.csv", original.with_name("data.csv").read_bytes())
        assert lakepact("export-odcs", "--contract", original, "-o", project.contract).stderr == ""
    else:
        project.contract = original
    report = without_source(project).report
    assert [tuple(row.values()) for row in accepted(report)] == [
        ("001", 1250.75, 30),
        ("002", -48.5, 0),
        ("003", -2000, 12),
    ]
    assert errors_by_row(report) == {4: ["weight.minimum"]}


@pytest.mark.parametrize(
    ("field", "good", "stored", "bad"),
    [
        ({"type": "boolean"}, "TRUE", True, "yes"),
        ({"type": "boolean", "trueValues": ["ja"]}, "ja", True, "true"),
        ({"type": "number", "decimalChar": ","}, "1,5", 1.5, "1.5"),
        ({"type": "number"}, "1.5", 1.5, "1,5"),
        ({"type": "date", "format": "any"}, "31 Jan 2024", date(2024, 1, 31), "01/02/2024"),
        ({"type": "integer", "groupChar": "."}, "1.500", 1500, "1,5"),
        ({"type": "number", "bareNumber": False}, "95%", 95, "(95)"),
        ({"type": "date", "format": "%d %b %y"}, "3  mar 70", date(1970, 3, 3), "1970-03-03"),
        (
            {"type": "datetime", "format": "%x %I%p%z"},
            "01/02/03 1PM+0100",
            datetime(2003, 1, 2, 12, tzinfo=UTC),
            "13/02/03 1PM+0100",
        ),
        ({"type": "list", "itemType": "integer", "delimiter": "|"}, "1|2", [1, 2], "1|x"),
        ({"type": "list"}, 'a"b,c\\', ['a"b', "c\\"], None),
        ({"format": "binary"}, "AP9h", b"\0\xffa", "AP9"),
        ({"type": "year"}, "2024", 2024, "20240"),
        ({"type": "yearmonth"}, "2024-02", "2024-02", "2024-13"),
        ({"type": "yearmonth", "constraints": {"minimum": "2024-02"}}, *["2024-02"] * 2, "2024-01"),
        ({"type": "duration"}, "P1DT2.5S", "P1DT2.5S", "P1DT"),
        ({"type": "geopoint"}, "100, 45", "100, 45", "45, 100"),
        ({"type": "geopoint", "format": "array"}, "[1, 2]", "[1, 2]", "[1]"),
        ({"type": "geopoint", "format": "object"}, *['{"lat": 1, "lon": 2}'] * 2, '{"lat": 1}'),
        ({"type": "geojson"}, *['{"type": "Point"}'] * 2, '{"type": "Pint"}'),
        ({"constraints": {"pattern": r"\w+|-"}}, "é1", "é1", "a-"),
        ({"type": "integer", "categories": [{"value": 1, "label": "one"}]}, "1", 1, "2"),
    ],
)
def test_values_are_read_as_the_field_spells_them(project, field, good, stored, bad):
    package(project, ID, {"name": "v", **field}, dialect={"delimiter": "\t"})
    report = project.csv("id\tv", f"1\t{good}", "2\t", *([f"3\t{bad}"] if bad else [])).run().report
    assert [row["v"] for row in accepted(report)] == [stored, None]
    assert list(errors_by_row(report)) == ([3] if bad else [])


def test_a_fields_missing_values_replace_the_tables(project):
    own = {"name": "own", "missingValues": ["-"]}
    number = {"name": "n", "type": "integer"}
    package(project, ID, {"name": "s"}, own, number, schema={"missingValues": ["NA"]})
    report = project.csv("id,s,own,n", "1,NA,NA,NA", "2,,-,7", "3,a,a,").run().report
    assert [tuple(row.values()) for row in accepted(report)] == [
        (1, None, "NA", None),
        (2, "", None, 7),
    ]
    assert errors_by_row(report) == {3: ["n.type"]}


def test_a_dialect_applies_to_every_path(project):
    dialect = {"delimiter": ":", "quoteChar": "'", "header": False, "nullSequence": r"\N"}
    paths = ["a.txt", "more/b.txt"]
    package(project, ID, {"name": "s"}, path=paths, format="csv", dialect=dialect)
    project.file("a.txt", "1:'a:''b'\n2:\"c\n").file("more/b.txt", "3:\\N\n")
    assert [row["s"] for row in accepted(without_source(project).report)] == ["a:'b", '"c', None]


@pytest.mark.parametrize(
    ("match", "allowed"),
    [
        ("exact", {"a,b"}),
        ("equal", {"a,b", "b,a"}),
        ("subset", {"a,b", "b,a", "a,b,c"}),
        ("superset", {"a,b", "b,a", "a"}),
        ("partial", {"a,b", "b,a", "a,b,c", "a"}),
    ],
)
def test_fields_match(project, match, allowed):
    package(project, {"name": "a"}, {"name": "b"}, schema={"fieldsMatch": match})
    for header in ("a,b", "b,a", "a,b,c", "a"):
        project.csv(header, header.replace(",", "1,") + "1").check(
            check=0 if header in allowed else 1
        )


def test_unique_keys_ignore_nulls_and_foreign_keys_are_checked(project):
    keys = {
        "uniqueKeys": [["a", "b"]],
        "foreignKeys": [{"fields": "a", "reference": {"fields": "b"}}],
    }
    package(project, {"name": "a"}, {"name": "b"}, schema=keys)
    report = project.csv("a,b", "1,", "1,", "1,1").check().report
    assert rule(report, "relationship:t.b")["status"] == "passed"
    report = project.csv("a,b", "1,2", "1,2").check(check=1).report
    assert rule(report, "t.duplicateValues")["status"] == "failed"


@pytest.mark.parametrize(
    ("resource", "named"),
    [
        ({"encoding": "klingon"}, "encoding"),
        ({"compression": "rar"}, "compression"),
        ({"format": "ods"}, "format"),
        ({"path": "https://example.invalid/data.csv"}, "path"),
        ({"dialect": {"delimiter": "\n"}}, "dialect.delimiter"),
        ({"dialect": {"escapeChar": "ab"}}, "dialect.escapeChar"),
        ({"dialect": {"csv": {"quoteChar": "«"}}}, "dialect.csv.quoteChar"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(project, resource, named):
    result = without_source(package(project, ID, **resource).csv("id", "1"), check=1)
    assert "datapackage.json:1:" in result.stderr
    assert "error[unsupported]" in result.stderr
    assert f"at resources[0].{named}\n" in result.stderr
    assert has_only_attempts(project.warehouse)


@pytest.mark.parametrize(
    ("name", "dialect", "text"),
    [
        ("a.csv", {"delimiter": "::", "lineTerminator": ";"}, 'a id::a s;1::"x;y";2::'),
        ("a.csv", {"escapeChar": "\\", "nullSequence": "\\N"}, "a id,a s\n1,x\\;y\n2,\\N\n"),
        ("a.csv", {"skipInitialSpace": True}, 'a id,a s\n1,  "x;y"\n2, \n'),
        ("a.csv", {"headerRows": [2, 3]}, "title\na\nid,s\n1,x;y\n2,\n"),
        ("a.csv", {"commentChar": "//", "commentRows": [4]}, '//\na id,a s\n1,x;y\n9,9\n//"\n2,'),
        ("a.json", {}, '[["a id", "a s"], [1, "x;y"], [2, null]]'),
        ("a.jsonl", {"header": False, "itemType": "array"}, '[1, "x;y"]\n[2, null]'),
        (
            "a.json",
            {"property": "rows", "itemKeys": ["a id", "a s"]},
            '{"n": {"rows": []}, "rows": [{"a id": 1, "a s": "x;y", "z": 0}, {"a id": 2}], "m": 1}',
        ),
    ],
)
def test_the_dialect_is_followed(project, name, dialect, text):
    package(project, ID | {"name": "a id"}, {"name": "a s"}, dialect=dialect)
    result = project.file(name, text).run()
    assert [tuple(row.values()) for row in accepted(result.report)] == [(1, "x;y"), (2, None)]
    assert (result.stderr, result.report["rows_read"]) == ("", 2)


def test_an_absent_property_is_an_error(project):
    package(project, ID, dialect={"property": "rows"}).file("a.json", '{"data": [{"id": 1}]}')
    assert 'no array under the key "rows"' in project.check(check=2).stderr


@pytest.mark.parametrize("data", [[["id"], [1], ["x"]], [{"id": 1}, {"id": "x"}], "id\n1\nx"])
def test_inline_data_is_read(project, data):
    report = without_source(package(project, ID, path=None, data=data, format="csv")).report
    assert (accepted(report), errors_by_row(report)) == ([{"id": 1}], {2: ["id.type"]})


def test_json_strings_are_spelled_and_literals_are_not(project):
    number = {"name": "n", "type": "number", "decimalChar": ",", "groupChar": "."}
    flag = {"name": "b", "type": "boolean", "trueValues": ["ja"]}
    package(project, number, flag, {"name": "l", "type": "list"})
    project.jsonl({"n": 1.125, "b": True, "l": ["a,b"]}, {"n": "1.125", "b": "ja", "l": "[a,b]"})
    assert accepted(project.run().report) == [
        {"n": 1.125, "b": True, "l": ["a,b"]},
        {"n": 1125, "b": True, "l": ["[a", "b]"]},
    ]


def test_odcs_takes_the_same_settings(project):
    def settings(**value):
        return [{"property": "lakepact", "value": value}]

    amount = column("v", "number", customProperties=settings(decimalChar=","))
    layout = settings(path="data.csv", dialect={"delimiter": ";", "header": False})
    project.define(amount, customProperties=layout).csv("1,5")
    assert accepted(without_source(project).report) == [{"v": 1.5}]
