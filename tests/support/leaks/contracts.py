"""The contract of `People` in each standard. `mask` is that of the email address."""

import json

import yaml

from tests.support.project import column

QUERIES = [
    "SELECT MAX(email) FROM t",
    "SELECT MAX(salary) FROM t",
    "SELECT MAX(card.number) FROM t",
    "SELECT MAX(x)::VARCHAR FROM t x",
    "SELECT SUM(CAST(email AS INTEGER)) FROM t",
    "SELECT error(MAX(email)) FROM t",
    "SELECT MAX(note) FROM t",
    "SELECT MAX(nick) FROM t",
]
HAS_AT = {"name": "has_at", "sql": "email IS NULL OR email LIKE '%@%'"}


def odcs(project, mask, youngest=0):
    def warn(**keys):
        return {"mustBe": 0, "severity": "warning", **keys}

    number = column("number", tags=["pci"], masking=mask)
    project.define(
        column("user", primaryKey=True, masking="hash"),
        column("n", "integer"),
        column("email", options={"pattern": "@"}, classification="PII", masking=mask),
        column("age", "integer", options={"minimum": youngest}),
        column("note"),
        column("salary", "integer", classification="confidential"),
        column("card", "object", properties=[number, column("brand")]),
        column("nick"),
        quality=[
            *(warn(type="sql", query=text) for text in QUERIES),
            warn(metric="duplicateValues", arguments={"properties": ["salary", "note"]}),
            warn(metric="duplicateValues", arguments={"properties": ["nick"]}),
        ],
    )


def native(project, fields, **blocks):
    document = {"version": "1.0.0", "info": {"table_name": "t"}, "model": {"fields": fields}}
    project.contract.write_text(yaml.safe_dump(document | blocks, sort_keys=False))


def native_fields(mask, youngest=0):
    return [
        {"name": "user", "type": "string", "required": True, "masking": "hash"},
        {"name": "n", "type": "long"},
        {"name": "email", "type": "string", "pii": True, "masking": mask, "rules": [HAS_AT]},
        {"name": "age", "type": "long", "min": youngest},
        {"name": "note", "type": "string"},
        {"name": "salary", "type": "long", "sensitive": True},
        {"name": "card", "type": "string", "pii": True},
        {"name": "nick", "type": "string"},
    ]


def lakelogic(project, mask, youngest=0):
    native(project, native_fields(mask, youngest), primary_key=["user"])


def datapackage(project, mask, youngest=0):
    fields = [
        {"name": "user", "type": "string", "masking": "hash"},
        {"name": "n", "type": "integer"},
        {"name": "email", "type": "string", "format": "email", "pii": True, "masking": mask},
        {"name": "age", "type": "integer", "constraints": {"minimum": youngest}},
        {"name": "note", "type": "string"},
        {"name": "salary", "type": "integer", "classification": "confidential"},
        {"name": "card", "type": "string", "tags": ["PII"]},
        {"name": "nick", "type": "string"},
    ]
    resource = {"name": "t", "path": "data.csv", "schema": {"fields": fields, "primaryKey": "user"}}
    project.contract = project.folder / "datapackage.json"
    project.contract.write_text(json.dumps({"name": "p", "resources": [resource]}))


STANDARDS = {"odcs": odcs, "lakelogic": lakelogic, "datapackage": datapackage}

LINK = {"reference": "known", "on": "n", "key": "n"}

# Each step puts protected values into the masked column `out`, or at least moves them along.
STEPS = {
    "rename": {"from": "card", "to": "out"},
    "select": {"columns": ["user", "n", "email", "age", "note", "card"]},
    "drop": {"columns": ["card"]},
    "trim": {"fields": ["email"]},
    "lower": {"fields": ["email"]},
    "upper": {"fields": ["email"]},
    "cast": {"columns": {"salary": "long", "age": "long"}},
    "coalesce": {"field": "email", "sources": ["email", "card"], "output": "out"},
    "map_values": {"field": "email", "mapping": {"a": "b"}, "output": "out"},
    "split": {"field": "email", "delimiter": "@", "output": "out"},
    "explode": {"field": "aliases", "output": "out"},
    "json_extract": {"field": "out", "source": "card", "path": "$.number"},
    "deduplicate": {"on": ["email"], "sort_by": ["age"]},
    "derive": {
        "field": "out",
        "sql": "CASE WHEN length(user) > 9 THEN email ELSE error(email) END",
    },
    "filter": {"sql": "CASE WHEN n = 1 THEN CAST(email AS INT) > 0 ELSE true END"},
    "sql": "SELECT *, upper(email) AS out FROM source",
    "lookup": {"field": "out", "value": "address", **LINK},
    "join": {"fields": ["out"], **LINK},
    "bucket": {"field": "out", "source": "salary", "bins": [{"label": "high", "gt": 0}]},
    "date_diff": {"field": "out", "from_col": "born", "to_col": "born", "unit": "days"},
    "date_range_explode": {"output": "out", "start_col": "born", "end_col": "born"},
    "rollup": {"group_by": ["user", "n"], "aggregations": {"out": "max(email)"}},
    "pivot": {
        "id_vars": ["user", "n"],
        "pivot_col": "note",
        "value_cols": ["email"],
        "values": ["ok"],
        "agg": "first",
        "name_template": "out",
    },
    "unpivot": {
        "id_vars": ["user", "n"],
        "value_vars": ["email", "card"],
        "key_field": "note",
        "value_field": "out",
    },
}
