from itertools import pairwise

import pytest
import yaml
from pyiceberg.exceptions import ResolveError
from pyiceberg.schema import promote
from pyiceberg.types import DecimalType, DoubleType, FloatType, IntegerType, LongType

from tests.support.cli import ROOT, lakepact
from tests.support.project import column

ID = column("id", "integer")
CORPUS = ROOT.parent / "shared/corpus"


def contract(*properties, root=None, **asset):
    header = {"apiVersion": "v3.2.0", "kind": "DataContract", "id": "c", "version": "1"}
    return header | {"schema": [{"name": "t", "properties": properties, **asset}]} | (root or {})


def summary(change):
    """Such as `t.a type-changed R +`: whom it breaks, and whether a table can (+) follow."""
    who = "".join(side[0].upper() for side in ("readers", "writers") if change[side] == "breaking")
    table = {"unaffected": "", "can-follow": "+", "cannot-follow": "-"}[change["table"]]
    place = ".".join(filter(None, [change["asset"], change["field"]]))
    return " ".join(filter(None, [place, change["kind"], who, table]))


@pytest.fixture
def run(tmp_path):
    def run(old, new, *flags, **options):
        for name, document in (("old.yaml", old), ("new.yaml", new)):
            (tmp_path / name).write_text(yaml.safe_dump(document))
        return lakepact("diff", "old.yaml", "new.yaml", *flags, cwd=tmp_path, **options)

    return run


@pytest.fixture
def changes(run):
    def changes(old, new):
        result = run(old, new, "--format", "json", check=False)
        assert result.report["changes"] is not None, result.stderr
        assert result.returncode == int(result.report["breaking"])
        return [summary(each) for each in result.report["changes"]]

    return changes


def typed(logical_type="string", **options):
    return column("a", logical_type, options=options)


def decimal(precision, scale):
    return typed("number", precision=precision, scale=scale)


def ruled(*rules):
    return column("a", quality=rules)


def nulls(**keys):
    return ruled({"metric": "nullValues", **keys})


def listing(metric, key, *values):
    return ruled({"metric": metric, "arguments": {key: values}, "mustBe": 0})


def field_id(name, number):
    return column(
        name, customProperties=[{"property": "packata.iceberg.field-id", "value": number}]
    )


# A field before and after, the change, and the change back.
@pytest.mark.parametrize(
    ("old", "new", "there", "back"),
    [
        (typed("integer", format="i32"), typed("integer"), "type-changed R +", "type-changed W -"),
        (
            typed("integer", format="i8"),
            typed("integer", format="i32"),
            "type-changed R",
            "type-changed W",
        ),
        (typed("integer", format="u32"), typed("integer"), "type-changed R", "type-changed W"),
        (decimal(9, 2), decimal(12, 2), "type-changed R +", "type-changed W -"),
        (decimal(9, 2), decimal(12, 3), "type-changed R -", "type-changed RW -"),
        (typed("integer"), typed(), "type-changed R -", "type-changed RW -"),
        (
            typed("timestamp"),
            typed("timestamp", timezone=False),
            "type-changed RW -",
            "type-changed RW -",
        ),
        (typed(), column("a", required=True), "nullability-changed W -", "nullability-changed R +"),
        (typed(), column("a", unique=True), "constraint-tightened W", "constraint-loosened R"),
        (typed(maxLength=9), typed(maxLength=5), "constraint-tightened W", "constraint-loosened R"),
        (typed(), typed(pattern="a"), "constraint-tightened W", "constraint-loosened R"),
        (typed(pattern="b"), typed(pattern="a"), "constraint-changed RW", "constraint-changed RW"),
        (
            typed("number", minimum=4),
            typed("number", exclusiveMinimum=4),
            "constraint-tightened W",
            "constraint-loosened R",
        ),
        (typed("integer", exclusiveMinimum=4), typed("integer", minimum=5), None, None),
        (typed("integer", maximum=4.5), typed("integer", exclusiveMaximum=5), None, None),
        (
            typed("integer", maximum=10),
            typed("integer", maximum=9),
            "constraint-tightened W",
            "constraint-loosened R",
        ),
        (
            typed("date", minimum="2020-01-01"),
            typed("date", minimum="2021-01-01"),
            "constraint-tightened W",
            "constraint-loosened R",
        ),
        (
            typed("number", multipleOf=0.25),
            typed("number", multipleOf=0.5),
            "constraint-tightened W",
            "constraint-loosened R",
        ),
        (typed("date"), typed("date", format="dd/MM/yyyy"), "format-changed W", "format-changed W"),
        (
            column("a", enum=["x"]),
            column("a", enum=["y", "x"]),
            "enum-values-added R",
            "enum-values-removed W",
        ),
        (column("a", "number", enum=[1, 2]), column("a", "number", enum=[2.0, 1]), None, None),
        (typed(), column("a", masking="hash"), "mask-changed R", "mask-changed R"),
        (
            typed(),
            column("a", classification="public"),
            "classification-changed",
            "classification-changed",
        ),
        (typed(), column("a", description="New."), "description-changed", "description-changed"),
        (typed(), nulls(mustBe=0), "rule-added W", "rule-removed R"),
        (typed(), nulls(mustBe=0, severity="warning"), "rule-added", "rule-removed"),
        (nulls(mustBeLessThan=5), nulls(mustBe=0), "rule-changed W", "rule-changed R"),
        (nulls(mustBe=0, severity="warning"), nulls(mustBe=0), "rule-changed W", "rule-changed R"),
        (
            listing("invalidValues", "validValues", "x", "y"),
            listing("invalidValues", "validValues", "x"),
            "rule-changed W",
            "rule-changed R",
        ),
        (
            listing("missingValues", "missingValues", "x"),
            listing("missingValues", "missingValues", "x", "y"),
            "rule-changed W",
            "rule-changed R",
        ),
        (
            typed(),
            column("a", relationships=[{"to": "t.id"}]),
            "relationship-added W",
            "relationship-removed R",
        ),
        (typed(), column("b", physicalName="a"), "field-renamed", "field-renamed"),
    ],
)
def test_a_change_of_a_field(changes, old, new, there, back):
    assert changes(contract(ID, old), contract(ID, new)) == ([f"t.a {there}"] if there else [])
    assert changes(contract(ID, new), contract(ID, old)) == ([f"t.a {back}"] if back else [])


def test_tables_follow_the_promotions_that_pyiceberg_allows(changes):
    types = [
        (typed("integer", format="i32"), IntegerType()),
        (typed("integer"), LongType()),
        (typed("number", format="f32"), FloatType()),
        (typed("number"), DoubleType()),
        (decimal(9, 0), DecimalType(9, 0)),
        (typed("integer", format="u64"), DecimalType(20, 0)),
    ]
    for old, old_type in types:
        for new, new_type in (each for each in types if each[0] != old):
            try:
                follows = promote(old_type, new_type) == new_type
            except ResolveError:
                follows = False
            (change,) = changes(contract(old), contract(new))
            assert change[-1] == "-+"[follows], (old_type, new_type)


def test_fields_come_and_go(changes):
    new = contract(column("b"), column("c", required=True), ID)
    assert changes(contract(ID, column("a")), new) == [
        "t.a field-removed R +",
        "t.b field-added +",
        "t.c field-added W -",
    ]
    assert changes(contract(ID, typed()), contract(typed(), ID)) == ["t fields-reordered +"]


def test_a_kept_id_makes_a_rename(changes):
    renamed = ["t.b field-renamed RW +"]
    assert changes(contract(column("a", id="x")), contract(column("b", id="x"))) == renamed
    assert changes(contract(field_id("a", 1)), contract(field_id("b", 1))) == renamed
    replaced = ["t.a field-removed R +", "t.a field-added +"]
    assert changes(contract(field_id("a", 1)), contract(field_id("a", 2))) == replaced


def test_nested_fields(changes):
    def nested(bits, *more):
        number = column("n", "integer", options={"format": bits})
        stops = column("stops", "array", items={"properties": [number, *more]})
        return contract(stops, column("m", "map", map={"key": number, "value": number}))

    assert changes(nested("i32"), nested("i64", column("berth"))) == [
        "t.stops[].n type-changed R +",
        "t.stops[].berth field-added +",
        "t.m.key type-changed R -",
        "t.m.value type-changed R +",
    ]


def test_keys_and_partitions(changes):
    def table(key, partition=""):
        flags = {n: {"primaryKey": n in key, "partitioned": n in partition} for n in "ab"}
        return contract(*(column(n, required=True, **flags[n]) for n in "ab"))

    assert changes(table("a"), table("ab")) == ["t primary-key-changed R -"]
    assert changes(table("ab"), table("a")) == ["t primary-key-changed W -"]
    assert changes(table(""), table("a")) == ["t primary-key-changed W -"]
    assert changes(table("a"), table("b")) == ["t primary-key-changed RW -"]
    assert changes(table(""), table("", "b")) == ["t partitions-changed -"]
    old, new = (contract(column(name, id="x", primaryKey=True)) for name in "ab")
    assert changes(old, new) == ["t.b field-renamed RW -"]


def test_assets(changes):
    def tables(*assets):
        return contract(root={"schema": [{"properties": [ID], **each} for each in assets]})

    old = tables({"name": "a"}, {"name": "b", "id": "x"})
    new = tables({"name": "c", "id": "x"}, {"name": "d"})
    assert changes(old, new) == ["a asset-removed RW", "c asset-renamed R", "d asset-added"]


@pytest.mark.parametrize(
    ("name", "old", "new", "breaks"),
    [
        ("latency", (1, "d"), (6, "h"), " W"),
        ("latency", (1, "d"), (24, "h"), ""),
        ("retention", (1, "y"), (30, "d"), " R"),
        ("availability", (99.9, "percent"), (99, "percent"), " R"),
        ("timeOfAvailability", ("08:00", ""), ("09:00", ""), " RW"),
    ],
)
def test_service_levels(changes, name, old, new, breaks):
    def promising(value, unit):
        return contract(
            ID, root={"slaProperties": [{"property": name, "value": value, "unit": unit}]}
        )

    assert changes(promising(*old), promising(*new)) == [f"sla-changed{breaks}"]


def test_standards_compare_through_the_model(changes):
    odcs = contract(column("a", "integer", required=True, options={"minimum": 0}))
    field = {"name": "a", "type": "integer", "constraints": {"required": True, "minimum": 1}}
    package = {"resources": [{"name": "t", "path": "t.csv", "schema": {"fields": [field]}}]}
    found = [each for each in changes(odcs, package) if each != "metadata-changed"]
    assert found == ["t.a constraint-tightened W"]


def test_the_text_report(run):
    old = contract(column("amount", "integer", options={"format": "i32"}))
    new = contract(column("amount", "integer"), column("note"))
    example = (ROOT / "docs/guides/diff.md").read_text().split("new.odcs.yaml\n")[1].split("```")[0]
    assert run(old, new, check=1).stdout == example
    assert run(old, old).stdout == "no changes\n"


@pytest.mark.parametrize(
    ("metric", "argument", "verb"),
    [("invalidValues", "validValues", "allows"), ("missingValues", "missingValues", "counts")],
)
def test_a_changed_list_names_only_the_values_that_came_and_went(run, metric, argument, verb):
    kept = [f"kept-{number}" for number in range(50)]
    old = contract(listing(metric, argument, *kept, "x"))
    new = contract(listing(metric, argument, "z", *kept, "y"))
    [change] = run(old, new, "--format", "json", check=1).report["changes"]
    assert change["message"] == f'rule ({metric}) now {verb} "y", "z", and no longer {verb} "x"'


def test_a_contract_with_errors_is_not_compared(run, tmp_path):
    result = run(contract(ID), contract(column("id", "intger")), "--format", "json", check=1)
    assert result.report["changes"] is None
    assert [each["file"] for each in result.report["findings"]] == ["new.yaml"]
    assert "unknown-logical-type" in result.stderr
    lakepact("diff", tmp_path / "old.yaml", tmp_path / "absent.yaml", check=2)


@pytest.mark.skipif(not CORPUS.is_dir(), reason=f"{CORPUS} is absent")
def test_public_contracts_equal_themselves_and_compare_with_each_other():
    compared = []
    for path in sorted(
        p for f in ("odcs", "lakelogic", "datapackage") for p in (CORPUS / f).iterdir()
    ):
        result = lakepact("diff", path, path, check=False)
        if result.returncode == 0:
            assert result.stdout == "no changes\n", path
            compared.append(path)
        else:
            assert "error[" in result.stderr, path
    assert len(compared) > 50
    for old, new in pairwise(compared):
        assert lakepact("diff", old, new, "--format", "json", check=False).report["changes"]
