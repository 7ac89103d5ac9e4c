"""The library's Schema answers as Java Iceberg's does, and refuses the same for the same reason."""

import json
import random
import re
from collections import Counter
from contextlib import closing

import pytest

from peers.jvm import Server
from tests.interop.random_schemas import VALUES, Generator, make_field, walk
from tests.interop.schema_calls import method_calls, union_steps, update_steps
from tests.support.cli import PROGRAM

SEEDS = range(400)
# Where Java's message holds the first, ours holds the second.
REASONS = {
    "multiple fields for name": "share the name",
    "field does not exist": "does not exist",
    "not a primitive type field": "not primitive",
    "not a required field": "it is optional",
    "must not be float or double": "floating-point",
    "must not be nested in": "it is inside",
    "required field with unknown type": "cannot be required",
    "Invalid column name: (empty)": "name is empty",
    "collide": "collide when case is ignored",
    "Cannot explicitly project": "cannot be projected",
    "missing column": "has no column",
    "Cannot find parent struct": "has no column",
    "non-struct column": "is not a struct",
    "name already exists": "already exists",
    "without a default value": "cannot be required",
    "optional -> required": "cannot be required",
    "will be deleted": "this update deletes it",
    "Cannot delete a column that has": "this update also changes it",
    "Cannot change column type": "cannot change from",
    " itself": "next to itself",
    "in non-struct type": "part of a list or a map",
    "to a different struct": "to another struct",
    "Cannot delete identifier field": "would delete the identifier",
    "will delete nested identifier": "would delete the identifier",
    "not found in current schema": "is not in the new schema",
    " map keys": "the map key",
    "Cannot delete element type": "without its list or map",
    "Cannot delete value type": "without its list or map",
}
DEFAULT_SPATIAL_TYPES = {
    "geometry(OGC:CRS84)": "geometry",
    "geography(OGC:CRS84, spherical)": "geography",
}


@pytest.fixture(scope="module")
def ours():
    with closing(Server([str(PROGRAM.with_name("driver-schema"))])) as driver:
        yield driver


def ask(library, schema, calls, aliases=None):
    return json.loads(library.call("schema", schema=schema, calls=calls, aliases=aliases or {}))


def canonical(value):
    """Sorts what is a set, and drops the spellings that docs/internals/departures.md lists."""
    if isinstance(value, list):
        return [canonical(item) for item in value]
    if not isinstance(value, dict):
        return DEFAULT_SPATIAL_TYPES.get(value, value)
    return {
        key: sorted(item) if key in ("identifier-field-ids", "names") else canonical(item)
        for key, item in value.items()
        if not (key == "fields" and "names" in value and not item)
    }


def assert_same(mine, theirs, context):
    assert mine.keys() == theirs.keys(), (mine, theirs, context)
    if "ok" in theirs:
        # As text, so that 1, 1.0 and true differ, and so do the two zeros.
        texts = [json.dumps(canonical(it["ok"]), sort_keys=True) for it in (mine, theirs)]
        assert texts[0] == texts[1], context
        return
    for cause, words in REASONS.items():
        assert cause not in theirs["error"] or words in mine["error"], (mine, theirs, context)


def paired_answers(ours, java, schema, calls, aliases=None):
    """Each call with both answers; none if both refuse the schema."""
    mine, theirs = (ask(library, schema, calls, aliases) for library in (ours, java))
    if "ok" in mine and "ok" in theirs:
        return list(zip(calls, mine["ok"], theirs["ok"], strict=True))
    assert_same(mine, theirs, schema)
    return []


def assert_same_problems(mine, theirs):
    listed = re.findall(r"needs version 3: (\".*\")$", mine.get("error", ""), re.M)
    expected = re.findall(
        r"\n- Invalid (?:type|initial default) for (.*?): ", theirs.get("error", ""), re.S
    )
    assert len(listed) == len(expected)
    for quoted, name in zip(listed, expected, strict=True):
        assert "\\" in quoted or quoted == f'"{name}"'


def test_methods(schema_library, ours):
    seen = Counter()
    for seed in SEEDS:
        gen = Generator(random.Random(seed))
        schema = gen.schema()
        aliases = {name.upper(): field["id"] for name, field in gen.some(list(walk(schema)), 3)}
        calls = method_calls(gen, schema)
        for call, mine, theirs in paired_answers(ours, schema_library, schema, calls, aliases):
            if call[0] == "identifier_names":
                mine["ok"].sort()
                theirs["ok"].sort()
            if call[0] == "check_compatibility":
                assert_same_problems(mine, theirs)
            assert_same(mine, theirs, (seed, call, schema))
            seen[call[0], "error" if "error" in mine else bool(mine["ok"])] += 1
    for method in ("field_ignoring_case", "select_ignoring_case", "project"):
        assert min(seen[method, "error"], seen[method, True]) > 20
    assert min(seen["same_schema", True], seen["same_schema", False]) > 20


def test_invalid_schemas(schema_library, ours):
    refused = 0
    for seed in SEEDS:
        gen = Generator(random.Random(seed))
        schema = gen.schema()
        if not paired_answers(ours, schema_library, schema, [["json"]]):
            continue
        gen.spoil(schema)
        answers = paired_answers(ours, schema_library, schema, [["json"]])
        for _, mine, theirs in answers:
            assert_same(mine, theirs, (seed, schema))
        refused += not answers
    assert refused > len(SEEDS) / 2


def test_aliases_are_one_to_one(schema_library, ours):
    schema = {"type": "struct", "fields": [make_field(1, "a", "int")]}
    assert not paired_answers(ours, schema_library, schema, [["json"]], {"x": 1, "y": 1})


def assert_same_column(ours, java, field):
    schema = {"type": "struct", "fields": [field]}
    for call, mine, theirs in paired_answers(
        ours, java, schema, [["json"], ["initial_default", 1]]
    ):
        assert_same(mine, theirs, (call, field))


def test_every_value_as_a_default_of_every_type(schema_library, ours):
    values = [value for values in VALUES.values() for value in values]
    values += [
        2**31,
        2**63,
        "2023-02-29",
        "24:00:00",
        "2024-01-31T08:00:00+01:00",
        "0g",
        "1.5",
        "NaN",
    ]
    for field_type in VALUES:
        for value in values:
            is_float = field_type in ("float", "double")
            if is_float and (type(value) is int or (field_type, value) == ("float", 1e300)):
                continue  # A listed departure.
            field = make_field(1, "a", field_type) | {"initial-default": value}
            assert_same_column(ours, schema_library, field)


def test_type_names(schema_library, ours):
    for name in [
        *["INT", "Decimal( 9 ,2 )", "decimal(39, 0)", "decimal(9)", "decimal(2, 5)", "fixed[ 3 ]"],
        *["fixed[-1]", "fixed", "integer", "", "list", "GEOMETRY( a,b )", "geometry()"],
        *["geography(c, KARNEY)", "geography(c, flat)", "geography(OGC:CRS84, thomas)"],
    ]:
        assert_same_column(ours, schema_library, make_field(1, "a", name))


def test_name_mappings(schema_library, ours):
    inner = {"field-id": 2, "names": ["x", "y", "x"]}
    mappings = [
        [],
        [{"field-id": 1, "names": ["a.b"], "fields": [inner]}, {"field-id": 3}],
        [{"field-id": 2, "names": ["a"], "fields": [inner]}],
        [inner, {"field-id": 3, "names": ["y"]}],
        [{"field-id": "1", "names": ["a"]}],
        [{"field-id": 1, "names": "a"}],
        [1],
        {},
    ]
    calls = [["parse_mapping", mapping] for mapping in mappings]
    answers = paired_answers(ours, schema_library, {"type": "struct", "fields": []}, calls)
    assert [("ok" in mine) for _, mine, _ in answers] == [True] * 2 + [False] * 6
    for call, mine, theirs in answers:
        assert_same(mine, theirs, call)


def is_listed_departure(steps, index, mine, theirs):
    """Defects of Java's that docs/internals/departures.md says we do not copy."""
    if index == len(steps) + 1:
        return "Multiple entries with same key" in theirs.get("error", "")
    if "another field an identifier" in mine.get("error", ""):
        return any(step[0] == "rename" for step in steps)
    lost = re.search(r"add field (.*) as an identifier field: not found", theirs.get("error", ""))
    return bool(lost) and ["ignore_case"] in steps and lost[1] != lost[1].lower()


@pytest.mark.parametrize("make_steps", [update_steps, union_steps])
def test_updates(schema_library, ours, make_steps):
    seen = Counter()
    for seed in SEEDS:
        gen = Generator(random.Random(seed))
        schema = gen.schema()
        calls = [["update", 1000, make_steps(gen, schema)] for _ in range(12)]
        for (_, _, steps), mine, theirs in paired_answers(ours, schema_library, schema, calls):
            # Each list ends at its first error, where they are compared.
            for index, outcomes in enumerate(zip(mine["ok"], theirs["ok"], strict=False)):
                if is_listed_departure(steps, index, *outcomes):
                    seen["departure"] += 1
                    break
                assert_same(*outcomes, (seed, index, steps, schema))
            else:
                seen["applied" if len(mine["ok"]) > len(steps) + 1 else "refused"] += 1
    assert min(seen["applied"], seen["refused"]) > len(SEEDS), seen
    assert seen["departure"] < seen.total() / 50, seen
