"""OpenLineage events: where they go, what they say, and that they fit the specification."""

import importlib
import json
import os
import pkgutil
import uuid

import attr
import pytest
import yaml
from jsonschema import Draft202012Validator
from openlineage.client import generated
from referencing import Registry, Resource

from tests.support.cli import ROOT, lakepact
from tests.support.project import column
from tests.support.receivers import SECRET, deaf, receiving, settings
from tests.support.stores import S3, serving

SPEC = ROOT.parent / "shared/specs/openlineage"
PARENT = str(uuid.UUID(int=7))


@pytest.fixture
def server():
    with receiving() as receiver:
        yield receiver


@pytest.fixture
def orders(project):
    project.define(
        column("id", "integer", required=True),
        column("email", classification="PII"),
        column("amount", "integer", options={"minimum": 0}),
        quality=[
            {"id": "some", "metric": "rowCount", "mustBeGreaterThan": 1},
            {
                "id": "top",
                "type": "sql",
                "query": "SELECT max(amount) FROM t",
                "mustBeGreaterThan": 0,
            },
        ],
    )
    return project.csv(
        "id,Email,amount", "1,ada@example.com,7070707070", "2,bo@example.com,-3131313131"
    )


def run(project, server, *flags, check=True, **variables):
    """The run's result and its events."""
    server.requests.clear()
    options = settings(project, **{"OPENLINEAGE_URL": server.url} | variables)
    return project.run(*flags, check=check, **options), server.bodies


def kinds(events):
    return [event["eventType"] for event in events]


def lineage(event):
    """For each column: the dataset's last name, the column and the way of each of its sources."""
    return {
        name: {
            (os.path.basename(each["name"]), each["field"], each["transformations"][0]["subtype"])
            for each in field["inputFields"]
        }
        for name, field in event["outputs"][0]["facets"]["columnLineage"]["fields"].items()
    }


def test_a_run_tells_its_datasets_columns_counts_and_rules(orders, server):
    result, (start, end) = run(orders, server, OPENLINEAGE_API_KEY=SECRET)
    assert kinds([start, end]) == ["START", "COMPLETE"]
    assert start["run"]["runId"] == end["run"]["runId"]
    assert start["eventTime"] == result.report["started_at"]
    assert (end["job"]["namespace"], end["job"]["name"]) == ("lakepact", "test.t")
    sent = server.requests[0]
    assert (sent.target, sent.headers["authorization"]) == ("/api/v1/lineage", f"Bearer {SECRET}")

    (source,) = end["inputs"]
    assert (source["namespace"], source["name"]) == ("file", str(orders.source))
    counts = source["inputFacets"]["inputStatistics"]
    assert (counts["rowCount"], counts["size"]) == (2, orders.source.stat().st_size)
    rules = {r["name"]: r for r in source["inputFacets"]["dataQualityAssertions"]["assertions"]}
    assert {name: each["success"] for name, each in rules.items()} == {
        each["name"]: each["status"] == "passed" for each in result.report["rules"]
    }
    assert (rules["amount.minimum"]["column"], rules["amount.minimum"]["actual"]) == ("amount", "1")

    table, quarantine = end["outputs"]
    assert table["name"] == str(orders.warehouse / "default.db/t")
    assert table["facets"]["symlinks"]["identifiers"][0]["name"] == "default.t"
    assert table["facets"]["version"]["datasetVersion"] == "1"
    fields = table["facets"]["schema"]["fields"]
    assert [each["name"] for each in fields] == ["id", "email", "amount"]
    for output in (table, quarantine):
        assert output["outputFacets"]["outputStatistics"]["rowCount"] == 1
    assert lineage(end) == {
        "id": {("data.csv", "id", "IDENTITY")},
        "email": {("data.csv", "Email", "TRANSFORMATION")},
        "amount": {("data.csv", "amount", "IDENTITY")},
    }
    columns = table["facets"]["columnLineage"]["fields"].items()
    masked = [name for name, of in columns if of["inputFields"][0]["transformations"][0]["masking"]]
    assert masked == ["email"]
    assert "actual" not in rules["top"]
    for value in ("ada@", "7070707070", "3131313131", SECRET):
        assert value not in json.dumps([start, end])


LOOKUP = {"field": "out", "reference": "ref", "on": "id", "key": "id", "value": "town"}
STEPS = {
    "a rename": ([{"rename": {"from": "a", "to": "out"}}], {("data.csv", "a", "IDENTITY")}),
    "two steps": (
        [{"derive": {"field": "c", "sql": "a || b"}}, {"derive": {"field": "out", "sql": "c"}}],
        {("data.csv", "a", "TRANSFORMATION"), ("data.csv", "b", "TRANSFORMATION")},
    ),
    "a lookup": (
        [{"lookup": LOOKUP}],
        {("data.csv", "id", "JOIN"), ("ref.csv", "town", "IDENTITY")},
    ),
    "a query": (
        [{"sql": "SELECT id, b || town AS out FROM source JOIN ref USING (id)"}],
        {("data.csv", "b", "TRANSFORMATION"), ("ref.csv", "town", "TRANSFORMATION")},
    ),
    "a rollup": (
        [{"rollup": {"group_by": ["id"], "aggregations": {"out": "max(b)"}}}],
        {("data.csv", "b", "AGGREGATION")},
    ),
}


@pytest.mark.parametrize(("steps", "sources"), STEPS.values(), ids=STEPS)
def test_columns_are_followed_through_transformations(project, server, steps, sources):
    project.file("ref.csv", "id,town\n1,Ulm\n").csv("id,a,b", "1,x,y")
    fields = [{"name": "id", "type": "long"}, {"name": "out", "type": "string"}]
    contract = {"version": "1", "dataset": "t", "model": {"fields": fields}}
    contract |= {"links": [{"name": "ref", "path": "ref.csv"}], "transformations": steps}
    project.contract.write_text(yaml.safe_dump(contract))
    _, (_, end) = run(project, server)
    assert lineage(end)["out"] == sources
    assert [os.path.basename(each["name"]) for each in end["inputs"]] == ["data.csv", "ref.csv"]


def test_a_table_has_one_name_as_output_and_as_input(orders, server):
    _, (_, first) = run(orders.csv("id,email,amount", "1,a,1", "2,b,2"), server)
    orders.source = "table:default.t"
    _, (_, second) = run(orders, server, "--table", "silver.t")
    assert second["inputs"][0]["name"] == first["outputs"][0]["name"]
    assert second["inputs"][0]["facets"]["version"]["datasetVersion"] == "1"
    assert second["job"]["name"] == "test.t.silver.t"


@pytest.mark.parametrize("source", ["in/who=ada/data.csv", "in/*/*.csv", "in"])
def test_files_are_named_by_a_folder_that_holds_no_value(orders, server, source):
    orders.file("in/who=ada/data.csv", orders.source.read_text()).source = source
    _, events = run(orders, server)
    assert [each["name"] for each in events[1]["inputs"]] == [str(orders.folder / "in")]


@pytest.mark.parametrize("name", ["ada@example.com.csv", "ada@example.com/data.csv"])
def test_a_persons_name_is_cut_from_a_path_in_a_replay_too(orders, server, name):
    orders.file(f"in/{name}", orders.source.read_text())
    run(orders, server)
    options = settings(orders, OPENLINEAGE_URL=server.url)
    lakepact("run", "--contract", orders.contract, "--replay", check=False, **options)
    named = [each["name"] for event in server.bodies for each in event["inputs"]]
    assert named == [str(orders.folder / "in")] * 4


def test_datasets_in_an_object_store(orders, server):
    with serving(S3({"in/a.csv": orders.source.read_bytes()})) as env:
        orders.source, orders.warehouse = "s3a://bucket/in/*.csv", "s3://bucket/lake"
        store = {name: value for name, value in env.items() if name.startswith("AWS_")}
        _, (_, end) = run(orders, server, **store)
    assert [(each["namespace"], each["name"]) for each in end["inputs"] + end["outputs"]] == [
        ("s3://bucket", "in"),
        ("s3://bucket", "lake/default.db/t"),
        ("s3://bucket", "lake/default.db/t_quarantine"),
    ]


def test_a_blocked_run_fails_without_quoting_its_input(orders, server):
    _, events = run(orders.csv("id,email,amount", "1,a,1"), server, check=1)
    assert kinds(events) == ["START", "FAIL"]
    assert "Failed rules: some" in events[1]["run"]["facets"]["errorMessage"]["message"]
    assert events[1]["outputs"][0]["outputFacets"]["outputStatistics"]["rowCount"] == 0

    _, events = run(orders.csv("1,ada@example.com,5", "2,b,6"), server, check=1)
    assert kinds(events) == ["START", "FAIL"]
    assert "ada@" not in json.dumps(events)


@pytest.mark.parametrize("what", ["source", "contract"])
def test_a_run_that_cannot_run_fails_without_naming_the_address(orders, server, what):
    setattr(orders, what, f"key:{SECRET}@gone/{what}?sig={SECRET}")
    _, events = run(orders, server, check=2)
    assert kinds(events) == ["START", "FAIL"]
    assert SECRET not in json.dumps(events)


def test_nothing_is_sent_for_a_dry_run_or_a_check_or_when_disabled(orders, server):
    assert run(orders, server, "--dry-run")[1] == []
    assert run(orders, server, OPENLINEAGE_DISABLED="True")[1] == []
    orders.check(check=1, **settings(orders, OPENLINEAGE_URL=server.url))
    assert server.requests == []


def test_the_simple_variables(orders, server):
    _, (start, _) = run(
        orders,
        server,
        OPENLINEAGE_URL=f"{server.url}/base/",
        OPENLINEAGE_ENDPOINT="events",
        OPENLINEAGE_NAMESPACE="shop",
        OPENLINEAGE_PARENT_ID=f"airflow/dag.task/{PARENT}",
    )
    assert (server.requests[0].target, start["job"]["namespace"]) == ("/base/events", "shop")
    parent = start["run"]["facets"]["parent"]
    assert parent["job"] == {"namespace": "airflow", "name": "dag.task"}
    assert parent["run"] == parent["root"]["run"] == {"runId": PARENT}


@pytest.mark.parametrize("place", ["openlineage.yml", ".openlineage/openlineage.yml", "named.yml"])
def test_the_file_overrides_the_variables(orders, server, place):
    transport = {"type": "http", "url": server.url, "endpoint": "file", "custom_headers": {"a": 1}}
    (orders.folder / ".openlineage").mkdir()
    (orders.folder / place).write_text(yaml.safe_dump({"transport": transport}))
    result, _ = run(
        orders,
        server,
        OPENLINEAGE_CONFIG="named.yml" if place == "named.yml" else "",
        OPENLINEAGE__TRANSPORT__ENDPOINT="variable",
        OPENLINEAGE__TRANSPORT__AUTH__TYPE="api_key",
        OPENLINEAGE__TRANSPORT__AUTH__APIKEY="12e3",
    )
    assert [each.target for each in server.requests] == ["/file", "/file"]
    headers = server.requests[0].headers
    assert (headers["a"], headers["authorization"]) == ("1", "Bearer 12e3")
    assert "not-delivered" not in result.stdout


def test_each_member_of_a_composite_gets_the_events_though_another_hangs(orders, server):
    members = "OPENLINEAGE__TRANSPORT__TRANSPORTS__"
    with deaf(hangs=True) as url:
        result, events = run(
            orders,
            server,
            OPENLINEAGE__TRANSPORT__TYPE="composite",
            **{
                members + "A": json.dumps({"type": "http", "url": url, "timeout": 1000}),
                members + "B": '{"type": "file", "log_file_path": "all.jsonl", "append": true}',
                members + "C": '{"type": "file", "log_file_path": "one"}',
                members + "D__TYPE": "console",
                members + "E__TYPE": "kafka",
            },
        )
    assert kinds(events) == ["START", "COMPLETE"]
    lines = (orders.folder / "all.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == events
    assert [json.loads(each.read_text()) for each in sorted(orders.folder.glob("one-*"))] == events
    assert set(lines) <= set(result.stderr.splitlines())
    told = [
        each["message"] for each in result.report["diagnostics"] if each["code"] == "not-delivered"
    ]
    assert len(told) == 2
    assert '"kafka" is not supported' in told[0]
    assert "no answer came in time" in told[1]


def test_a_composite_can_stop_at_the_first_success(orders, server):
    with deaf(hangs=False) as down:
        members = [
            {"type": "http", "url": url, "endpoint": f"p{priority}", "priority": priority}
            for priority, url in enumerate([server.url, server.url, down])
        ]
        transport = {"type": "composite", "transports": members, "sort_transports": True}
        transport["continue_on_success"] = False
        run(orders, server, OPENLINEAGE__TRANSPORT=json.dumps(transport))
    assert [each.target for each in server.requests] == ["/p1", "/p1"]


@pytest.mark.parametrize(("regex", "count"), [("test\\.", 0), ("est", 2)])
def test_filters(orders, server, regex, count):
    filters = json.dumps([{"type": "regex", "regex": regex}])
    assert len(run(orders, server, OPENLINEAGE__FILTERS=filters)[1]) == count


@pytest.mark.parametrize(
    "variables",
    [
        {"OPENLINEAGE_URL": SECRET},
        {"OPENLINEAGE_API_KEY": f"{SECRET}\nX: y"},
        {"OPENLINEAGE_CONFIG": "broken.yml"},
        {"OPENLINEAGE_PARENT_ID": SECRET},
        {"OPENLINEAGE__TRANSPORT": f'{{"type": "{SECRET}"}}'},
        {"OPENLINEAGE__TRANSPORT": '{"type": "composite", "transports": 5}'},
        {"OPENLINEAGE__TRANSPORT": '{"type": "file", "log_file_path": "pipe", "append": true}'},
    ],
)
def test_a_wrong_setting_is_a_warning_that_quotes_no_secret(orders, server, variables):
    (orders.folder / "broken.yml").write_text(f"transport: [{SECRET}")
    os.mkfifo(orders.folder / "pipe")
    result, _ = run(orders, server, **variables)
    assert result.report["committed"]
    assert "not-delivered" in result.stdout
    assert SECRET not in result.stdout + result.stderr


@pytest.fixture(scope="module")
def all_events(tmp_path_factory):
    """Between them they have every facet that lakepact sends."""
    folder = tmp_path_factory.mktemp("events")
    env = os.environ | {
        "HOME": str(folder),
        "OPENLINEAGE_DISABLED": "",
        "OPENLINEAGE_PARENT_ID": f"a/b/{PARENT}",
        "OPENLINEAGE__TAGS": '{"job": {"team": "shop"}, "run": {"try": 1}}',
        "OPENLINEAGE__TRANSPORT": '{"type": "file", "log_file_path": "e.jsonl", "append": true}',
    }
    for name, source, flags, status in [
        ("orders", "orders.csv", [], 0),
        ("orders", "missing.csv", [], 2),
        ("shipments", "shipments.jsonl", ["--max-quarantined", "100"], 0),
        ("orders", "orders.csv", ["--max-quarantined", "0", "--table", "a.b"], 1),
        ("walkthroughs/animals", "animals-1.csv", ["--strategy", "overwrite"], 0),
    ]:
        place = ROOT / "examples" / name.partition("/")[0]
        contract = place / f"{os.path.basename(name)}.odcs.yaml"
        arguments = ["--contract", contract, "--source", place / source, *flags]
        lakepact("run", *arguments, check=status, env=env, cwd=folder)
    return list(map(json.loads, (folder / "e.jsonl").read_text().splitlines()))


def facets_of(event):
    for owner in (event["run"], event["job"], *event["inputs"], *event["outputs"]):
        for group in ("facets", "inputFacets", "outputFacets"):
            yield from owner.get(group, {}).items()


@pytest.mark.skipif(not SPEC.exists(), reason="the specification's schemas are absent")
def test_events_validate_against_the_specifications_schemas(all_events):
    schemas = [json.loads(path.read_text()) for path in SPEC.rglob("*.json")]
    registry = Registry().with_resources((s["$id"], Resource.from_contents(s)) for s in schemas)

    def validate(value, url):
        formats = Draft202012Validator.FORMAT_CHECKER
        validator = Draft202012Validator({"$ref": url}, registry=registry, format_checker=formats)
        validator.validate(value)

    for event in all_events:
        validate(event, event["schemaURL"])
        for key, facet in facets_of(event):
            validate(facet, facet["_schemaURL"])
            assert key in registry.contents(facet["_schemaURL"].partition("#")[0])["properties"]


def build(kind, value):
    """The official client's object for `value`. It refuses an unknown, missing or mistyped key."""
    options = getattr(kind, "__args__", ())
    if type(None) in options:
        return build(options[0], value)
    if options:
        assert isinstance(value, kind.__origin__)
        if isinstance(value, list):
            return [build(options[0], each) for each in value]
        return {key: build(options[1], each) for key, each in value.items()}
    if not attr.has(kind):
        return kind(value) if hasattr(kind, "__members__") else checked(kind, value)
    if "_schemaURL" in value:
        assert issubclass(FACETS[value["_schemaURL"]], kind) or "Assertions" in value["_schemaURL"]
        kind = FACETS[value["_schemaURL"]]
    fields = attr.fields_dict(attr.resolve_types(kind))
    given = {k: v for k, v in value.items() if k not in ("_producer", "_schemaURL", "schemaURL")}
    return kind(**{key: build(fields[key].type, each) for key, each in given.items()})


def checked(kind, value):
    assert kind.__name__ == "Any" or isinstance(value, kind), (kind, value)
    return value


FACETS = {
    kind._get_schema(): kind
    for module in pkgutil.iter_modules(generated.__path__)
    for kind in vars(importlib.import_module(f"{generated.__name__}.{module.name}")).values()
    if attr.has(kind) and "_get_schema" in vars(kind)
}


def test_the_official_client_takes_the_events(all_events):
    """Its classes are generated from the schemas, which its package does not hold."""
    assert len({facet["_schemaURL"] for e in all_events for _, facet in facets_of(e)}) == 14
    for event in all_events:
        assert build(FACETS[event["schemaURL"]], event).run.runId == event["run"]["runId"]
    with pytest.raises(AssertionError):
        build(FACETS[event["schemaURL"]], event | {"job": event["job"] | {"name": 5}})
