"""The policy for undeclared columns also holds for the undeclared properties of objects."""

import pyarrow as pa
import pytest
import yaml

from tests.support.project import accepted, column, errors_by_row, quarantined

STOPS = [[{"city": "Ulm"}], [{"city": "Rom"}, {"city": "Bari", "zip": "70121"}]]
STOPS += [[{"city": "Pisa", "zip": None}]]


def define(project, policy, *steps):
    fields = [
        {"name": "id", "type": "long"},
        {"name": "stops", "type": "array<struct<city:string>>"},
    ]
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}}
    contract |= {"schema_policy": {"unknown_fields": policy}, "transformations": list(steps)}
    project.contract.write_text(yaml.safe_dump(contract))
    return project.jsonl(*({"id": i, "stops": stops} for i, stops in enumerate(STOPS, 1)))


@pytest.mark.parametrize(("policy", "warns"), [("allow", True), ("drop", False)])
def test_they_are_dropped_with_a_warning_unless_the_contract_asks_for_that(project, policy, warns):
    result = define(project, policy).run()
    assert (result.report["rows_accepted"], "does not declare" in result.stderr) == (3, warns)


def test_odcs_leaves_them_out_as_it_does_undeclared_columns(project):
    project.define(column("id", "integer"), column("stop", "object", properties=[column("city")]))
    result = project.jsonl({"id": 1, "stop": {"city": "Ulm", "zip": "89073"}, "note": "x"}).run()
    assert accepted(result.report) == [{"id": 1, "stop": {"city": "Ulm"}}]
    assert result.stderr.count("warning[unknown-column]") == 2


@pytest.mark.parametrize("way", ["json", "parquet", "step"])
def test_a_row_with_a_value_in_one_is_quarantined(project, way):
    steps = [{"filter": {"sql": "stops[1].city <> ''"}, "phase": "pre"}] if way == "step" else []
    define(project, "quarantine", *steps)
    if way == "parquet":
        project.parquet(id=[1, 2, 3], stops=pa.array(STOPS))
    report = project.run().report
    assert [row["id"] for row in accepted(report)] == [1, 3]
    assert errors_by_row(report) == {2: ["stops.unknownFields"]}
    assert "70121" in quarantined(report)[0]["stops"]
