"""export-odcs, judged by the official JSON Schemas, by other parsers and by runs."""

import json
from decimal import Decimal
from functools import cache

import jsonschema
import pytest
import yaml

from tests.support.cli import ROOT, lakepact
from tests.support.project import CASES, column

CORPUS = ROOT.parent / "shared/corpus"
SCHEMAS = {"v3.0.2": "v3.0.2", "v3.1.0": "v3.1.0", "v3.2.0": "v3.2.0-draft"}
OWN = sorted((ROOT / "tests/cli/export_odcs").iterdir())
PUBLIC = [
    path
    for pattern in ("odcs/*", "lakelogic/*", "datapackage/*", "conformance/*/contract.*")
    for path in sorted(CORPUS.glob(pattern))
]
WITH_DATA = [
    (contract, data)
    for contract in sorted(
        [
            *CASES.glob("*/contract.odcs.yaml"),
            *CASES.glob("*/datapackage.json"),
            *CORPUS.glob("conformance/*/contract.*"),
        ]
    )
    for data in sorted([*contract.parent.glob("*.csv"), *contract.parent.glob("input.jsonl")])
]
CONTRACTS = [*OWN, *sorted(CASES.glob("*/contract.*")), *CASES.glob("*/datapackage.json"), *PUBLIC]


def label(path):
    return f"{path.parent.name}/{path.name}"


@cache
def validator(version):
    path = CORPUS / f"json-schema/odcs-json-schema-{SCHEMAS[version]}.json"
    if not path.exists():
        pytest.skip("the corpus is absent")
    return jsonschema.Draft201909Validator(json.loads(path.read_text()))


def export(contract, *flags, **options):
    """The command reads its own output back, and warns if the two models differ."""
    result = lakepact("export-odcs", "--contract", contract, *flags, **options)
    assert "export-differs" not in result.stderr
    return result


def exported(contract):
    return yaml.safe_load(export(contract).stdout)


def written(tmp_path, text):
    (tmp_path / "in.yaml").write_text(text)
    return tmp_path / "in.yaml"


@pytest.mark.parametrize("contract", CONTRACTS, ids=label)
def test_export_is_valid_and_reads_back_equal(contract, tmp_path):
    result = export(contract, check=contract not in PUBLIC)
    if result.returncode != 0:
        assert (result.returncode, result.stdout) == (1, "")
        pytest.skip("the contract has errors")
    document = yaml.safe_load(result.stdout)
    export(contract, "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text()) == document
    assert exported(tmp_path / "out.json") == document
    errors = validator(document["apiVersion"]).iter_errors(document)
    assert [f"{each.json_path}: {each.message[:200]}" for each in errors] == []


@pytest.mark.parametrize(("contract", "data"), WITH_DATA, ids=label)
def test_export_gives_the_same_run(contract, data, tmp_path):
    def check(path):
        flags = ["--contract", path, "--source", data, "--format", "json"]
        result = lakepact("check", *flags, check=False)
        report = result.report if result.stdout else {}
        rows = {key: value for key, value in report.items() if key.startswith("rows_")}
        return result.returncode, rows, report.get("rules"), report.get("masks")

    # A contract's paths are relative to it, so the export needs the same neighbours.
    for neighbour in contract.parent.iterdir():
        (tmp_path / neighbour.name).symlink_to(neighbour)
    export(contract, "-o", tmp_path / "out.yaml")
    assert check(tmp_path / "out.yaml") == check(contract)


@pytest.mark.parametrize(
    ("keys", "version"),
    [
        ({"logical_type": "integer", "options": {"exclusiveMinimum": 0}}, "v3.0.2"),
        ({"quality": [{"metric": "nullValues", "mustBe": 0}], "masking": "hash"}, "v3.0.2"),
        ({"logical_type": "time"}, "v3.1.0"),
        ({"logical_type": "timestamp"}, "v3.1.0"),
        ({"logical_type": "number", "options": {"minimum": 0, "exclusiveMinimum": 1}}, "v3.1.0"),
        ({"relationships": [{"to": "t.c"}]}, "v3.1.0"),
        ({"enum": [{"value": "a", "label": "A"}]}, "v3.2.0"),
    ],
)
def test_version_is_the_earliest_that_serves(project, keys, version):
    assert exported(project.define(column("c", **keys)).contract)["apiVersion"] == version


def test_native_contract_is_spelt_out_for_other_tools():
    document = exported(ROOT / "tests/cli/export_odcs/native.yaml")
    assert document["apiVersion"] == "v3.0.2"
    assert (document["name"], document["version"]) == ("Ferry riders", "1.4.0")
    assert document["description"] == {"purpose": "Who crossed."}
    assert document["team"] == [{"username": "harbour-data", "role": "owner"}]
    assert document["slaProperties"] == [{"property": "latency", "value": 6, "unit": "h"}]
    (asset,) = document["schema"]
    rider, mail, fare, deck, seen, _ = asset["properties"]
    assert (rider["logicalType"], rider["required"], rider["primaryKey"]) == ("integer", True, True)
    assert mail["classification"] == "PII"
    assert [(each["rule"], each["mustBe"]) for each in mail["quality"]] == [("nullCount", 0)]
    assert (fare["physicalType"], fare["criticalDataElement"]) == ("decimal(8,2)", True)
    assert (deck["partitioned"], deck["quality"][0]["validValues"]) == (True, ["upper", "NO"])
    assert (seen["logicalType"], seen["physicalType"]) == ("date", "timestamp")
    assert (asset["quality"][0]["query"], asset["quality"][1]["rule"]) == ("fare >= 0", "rowCount")
    custom = {each["property"]: each["value"] for each in document["customProperties"]}
    assert custom["lakelogic"]["tier"] == "silver"
    assert custom["lakelogic"]["source"]["path"] == "landing/riders"
    assert custom["lakelogic"]["materialization"]["strategy"] == "merge"


def test_text_stays_text(project):
    texts = ["NO", "on", "y", "~", "null", "", " a ", "08:00", "2024-01-01", "1_000", "0o7", "1e3"]
    texts += [".inf", "<<", "=", "a: b", "# c", "é😀", "a\nb\n\n", " a\n b", "\t\r\x85\u2028\x00"]
    project.define(column("c"))
    source = yaml.safe_load(project.contract.read_text())
    source["schema"][0]["properties"][0]["examples"] = texts
    project.contract.write_text(json.dumps(source))
    assert exported(project.contract)["schema"][0]["properties"][0]["examples"] == texts


def test_numbers_keep_every_digit(tmp_path):
    numbers = ["0.12345678901234567890123456789", "123456789012345678901234567890", "+.5", "1e3"]
    contract = written(
        tmp_path,
        "{kind: DataContract, apiVersion: v3.0.2, customProperties: {n: [007, 0x10, "
        + ", ".join(numbers)
        + "]}}",
    )
    export(contract, "-o", tmp_path / "out.JSON")
    document = json.loads((tmp_path / "out.JSON").read_text(), parse_float=Decimal)
    assert document["customProperties"][0]["value"] == [7, 16, *map(Decimal, numbers)]
    assert exported(contract)["customProperties"][0]["value"][-2:] == [0.5, 1000]


def test_what_json_cannot_hold_is_refused(tmp_path):
    contract = written(
        tmp_path, "{kind: DataContract, apiVersion: v3.0.2, customProperties: {n: .inf}}"
    )
    result = lakepact("export-odcs", "--contract", contract, "-o", tmp_path / "out.json", check=1)
    assert not (tmp_path / "out.json").exists()
    assert "export-differs" in result.stderr
    assert "custom_properties[0].value" in result.stderr


def test_never_overwrites(project):
    contract = project.define(column("c")).contract
    before = contract.read_text()
    assert "already-exists" in export(contract, "-o", contract, check=2).stderr
    assert contract.read_text() == before


def test_contract_with_errors_leaves_no_file(project):
    project.define(column("c", "strng"))
    result = export(project.contract, "-o", project.folder / "out.yaml", check=1)
    assert "unknown-logical-type" in result.stderr
    assert list(project.folder.iterdir()) == [project.contract]
