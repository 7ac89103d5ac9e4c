"""`check` and `run` on several assets."""

import json

import lakepact
import pytest


def test_check_reports_on_each_asset(tmp_path):
    schema = {"fields": [{"name": "id", "type": "integer"}]}
    resources = [{"name": name, "path": f"{name}.csv", "schema": schema} for name in "ab"]
    contract = tmp_path / "datapackage.json"
    contract.write_text(json.dumps({"name": "shop", "resources": resources}))
    (tmp_path / "a.csv").write_text("id\n1\n")
    (tmp_path / "b.csv").write_text("id\nx\n2\n")

    report = lakepact.check(contract)
    assert (report.passed, report.asset, report.rows_read) == (False, None, 3)
    assert [(each.asset, each.passed) for each in report.assets] == [("a", True), ("b", False)]
    assert report.assets[1].to_dict()["rows_quarantined"] == 1
    with pytest.raises(lakepact.Error, match=r"id\.type"):
        report.raise_on_failure()
    assert lakepact.check(contract, asset="a").assets == ()


def test_all_assets_run_each_into_its_own_table(project):
    schema = [
        {"name": name, "properties": [{"name": "id", "logicalType": "integer"}]} for name in "abc"
    ]
    contract = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "shop", "schema": schema}
    contract |= {"version": "1.0.0", "status": "active"}
    project.csv("id", "1", "x")
    sources = {"a": project.source, "b": [project.source], "c": "missing.csv"}

    checked = lakepact.check(contract, sources, all_assets=True, failed_rows=True)
    assert checked.assets[1].failed_rows.to_arrow()["id"].to_pylist() == ["x"]
    report = lakepact.run(contract, sources, all_assets=True, table="shop.{model}")
    assert (report.passed, report.committed, report.table) == (False, True, None)
    assert [(each.table, each.committed) for each in report.assets[:2]] == [
        ("shop.a", True),
        ("shop.b", True),
    ]
    assert report.assets[2].error.code == "not-found"
    assert "missing.csv" in report._repr_html_()
    with pytest.raises(lakepact.Error) as raised:
        report.raise_on_failure()
    assert (raised.value.code, raised.value.exit_code) == ("not-found", 2)
