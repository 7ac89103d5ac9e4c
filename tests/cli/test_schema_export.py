"""`schema export` and `schema formats`: selection, output and the documents of known contracts."""

import json
import resource
import signal
import subprocess
import time

import fastavro
import pytest

from tests.support.cli import PROGRAM, lakepact
from tests.support.exports import TARGETS, corpus_contracts, export, export_every_asset, findings
from tests.support.project import CASES, column, tree

PARCELS = CASES / "every-export-type/contract.odcs.yaml"


def case(name, target, **options):
    return export(CASES / name / "contract.odcs.yaml", target, **options)


def names(schema):
    return [field["name"] for field in schema["fields"]]


def with_assets(project, **assets):
    schema = [{"name": name, "properties": fields} for name, fields in assets.items()]
    header = {"apiVersion": "v3.1.0", "kind": "DataContract", "version": "1", "status": "active"}
    project.contract.write_text(json.dumps({**header, "id": "a", "schema": schema}))
    return project.contract


def test_the_catalog_lists_what_export_takes():
    formats = lakepact("schema", "formats", "--format", "json").report["formats"]
    assert {it["name"]: [profile["name"] for profile in it["profiles"]] for it in formats} == {
        "iceberg-json": [],
        "paimon-json": [],
        "avro": ["hudi"],
        "spark-json": ["delta"],
    }
    rows = [line.split()[:3] for line in lakepact("schema", "formats").stdout.splitlines()]
    assert len(rows) == 1 + len(TARGETS)
    assert ["avro", "hudi", ".hudi.avsc"] in rows


def test_the_core_starts_without_the_heavy_libraries():
    loaded = lakepact(env={"LD_TRACE_LOADED_OBJECTS": "1"}).stdout
    assert "libc.so" in loaded
    heavy = ("libre2", "libabsl", "libpcre2", "libcrypto", "libarrow", "libduckdb")
    assert not [name for name in heavy if name in loaded]


def test_several_assets_demand_a_choice(project):
    contract = with_assets(project, a=[column("x")], b=[column("y")])
    assert "--asset: a, b" in export(contract, "avro", check=2).stderr
    assert names(export(contract, "avro", "--asset", "b").report) == ["y"]
    assert 'no asset "c"' in export(contract, "avro", "--asset", "c", check=2).stderr


def test_an_asset_without_fields_is_not_eligible(project):
    contract = with_assets(project, a=[], b=[column("y")])
    assert names(export(contract, "avro").report) == ["y"]
    assert '"a" has no fields' in export(contract, "avro", "--asset", "a", check=1).stderr
    assert findings(export(with_assets(project), "avro", check=1), "error")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--output-format iceberg-jsn", 'did you mean "iceberg-json"'),
        ("--output-format hudi", "it is a profile of avro"),
        ("--output-format avro --profile hoodie", '"hoodie" is not a profile'),
        ("--output-format avro --profile avro", '"avro" is not a profile'),
        ("--output-format avro --profile delta", "does not apply to avro"),
        ("--output-format iceberg-json --profile hudi", "does not apply to iceberg-json"),
        ("--output-format avro --dialect spark", '"--dialect" is not'),
        ("", "--output-format is required"),
    ],
)
def test_a_bad_selection_fails_before_any_output(tmp_path, flags, message):
    output = tmp_path / "orders.hudi.avsc"
    result = lakepact("schema", "export", PARCELS, *flags.split(), "-o", output, check=2)
    assert message in result.stderr
    assert (result.stdout, tree(tmp_path)) == ("", {})


def test_a_file_name_selects_no_profile(project):
    output = project.folder / "t.hudi.avsc"
    export(project.define(column("at", "time")).contract, "avro", "-o", output)
    assert "time-micros" in output.read_text()


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_document_is_printed_and_it_never_changes(tmp_path, target):
    printed = export(PARCELS, target)
    assert isinstance(printed.report, dict)
    assert findings(printed, "warning")
    assert export(PARCELS, target, "-o", "out.json", cwd=tmp_path).stdout == ""
    assert tree(tmp_path) == {tmp_path / "out.json": printed.stdout.encode()}


@pytest.mark.parametrize(("profile", "generic"), [("hudi", "avro"), ("delta", "spark-json")])
def test_a_profile_never_changes_the_document(profile, generic):
    assert export(PARCELS, profile).stdout == export(PARCELS, generic).stdout


@pytest.mark.parametrize("name", ["contract.odcs.yaml", "other", "link", "dangling", "."])
def test_nothing_is_overwritten(project, name):
    project.define(column("a")).file("other", "kept")
    (project.folder / "link").symlink_to(project.contract)
    (project.folder / "dangling").symlink_to("nowhere")
    before = tree(project.folder)
    result = export(project.contract, "avro", "-o", project.folder / name, check=2)
    assert "already exists" in result.stderr
    assert tree(project.folder) == before


def test_a_missing_folder_is_not_created(tmp_path):
    assert "no folder" in export(PARCELS, "avro", "-o", tmp_path / "new/out", check=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_refusal_or_a_failed_write_leaves_no_file(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    export(PARCELS, "avro", "-o", tmp_path / "out", preexec_fn=limit, check=2)
    export(CASES / "odd-column-names/contract.odcs.yaml", "hudi", "-o", tmp_path / "out", check=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_during_the_write_leaves_nothing_partial(project, interrupt):
    project.define(*(column(f"c{i}", description="x" * 20_000) for i in range(50)))
    folder = project.folder / "out"
    folder.mkdir()
    command = [PROGRAM, "schema", "export", project.contract, "--output-format", "avro"]
    with subprocess.Popen([*command, "-o", folder / "t.avsc"]) as child:
        deadline = time.monotonic() + 60
        while not any(folder.iterdir()):
            assert time.monotonic() < deadline
        child.send_signal(interrupt)
    assert tree(folder) == {folder / "t.avsc": export(project.contract, "avro").stdout.encode()}


def test_a_wrong_contract_is_refused_with_its_position(project):
    result = export(project.define(column("a", "intger")).contract, "avro", check=1)
    assert [code for code, _ in findings(result, "error")] == ["unknown-logical-type"]
    assert result.stdout == ""


def test_a_data_package_gets_fresh_ids(project):
    fields = [{"name": "id", "type": "integer"}, {"name": "day", "type": "date"}]
    resource = {"name": "r", "path": "absent.csv", "schema": {"fields": fields, "primaryKey": "id"}}
    project.file("datapackage.json", json.dumps({"name": "p", "resources": [resource]}))
    assert export(project.source, "iceberg-json").report["fields"] == [
        {"id": 1, "name": "id", "required": True, "type": "long"},
        {"id": 2, "name": "day", "required": False, "type": "date"},
    ]
    assert export(project.source, "paimon-json").report["primaryKeys"] == ["id"]


def test_decimals_keep_their_digits():
    def types(target):
        return [field["type"] for field in case("decimal-precision", target).report["fields"][1:]]

    digits = [(9, 3), (22, 2), (5, 0)]
    assert types("iceberg-json") == [*(f"decimal({p}, {s})" for p, s in digits), "double"]
    assert types("paimon-json") == [*(f"DECIMAL({p}, {s})" for p, s in digits), "DOUBLE"]
    assert types("spark-json") == [*(f"decimal({p},{s})" for p, s in digits), "double"]
    decimal = {"type": "bytes", "logicalType": "decimal"}
    assert types("avro") == [
        *(["null", {**decimal, "precision": p, "scale": s}] for p, s in digits),
        ["null", "double"],
    ]


def test_every_nested_field_is_exported():
    stops = case("nested-export", "iceberg-json").report["fields"][2]
    assert (stops["id"], stops["type"]["element-id"]) == (5, 6)
    assert stops["type"]["element"]["fields"][-1]["id"] == 9
    assert case("nested-export", "paimon-json").report["highestFieldId"] == 7
    records = {}
    fastavro.parse_schema(case("nested-export", "avro").report, records)
    assert names(records["crossings.origin.berth"]) == ["code"]
    assert names(records["crossings.stops.berth"]) == ["depth_m"]


def test_odd_names_are_kept_or_refused_by_name():
    odd = ["flow l/min", 'bore 2"', "temp.°C"]
    for target in ("iceberg-json", "paimon-json", "spark-json"):
        assert names(case("odd-column-names", target).report) == ["order", *odd]
    for target, refused in (("delta", odd[:2]), ("hudi", odd)):
        errors = findings(case("odd-column-names", target, check=1), "error")
        for (code, message), name in zip(errors, refused, strict=True):
            assert code == "SCHEMA_PROFILE"
            assert message.startswith(f'field "{name}"')


@pytest.mark.parametrize("target", TARGETS)
def test_physical_names_are_exported(target):
    schema = case("physical-name", target).report
    assert names(schema) == ["fire_no", "peak_c", "glaze"]
    if target == "paimon-json":
        assert schema["primaryKeys"] == ["fire_no"]


@pytest.mark.parametrize("contract", corpus_contracts())
def test_a_public_contract_exports_or_is_refused_with_a_position(contract):
    for target in TARGETS:
        for result in export_every_asset(contract, target):
            errors = findings(result, "error")
            assert result.returncode == (1 if errors else 0), result.stderr
            assert len(errors) == result.stderr.count("error[")
            assert result.stdout == "" if errors else result.report["fields"]
            for code, message in errors:
                assert not code.startswith("SCHEMA_") or message.startswith(('field "', 'asset "'))
