"""`check` of every asset whose data a contract names."""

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
