"""The webhook: when it is called, what it is told, and that it never harms a run."""

import json

import pytest
import yaml

from tests.support.cli import lakepact
from tests.support.project import column
from tests.support.receivers import SECRET, ago, deaf, latency, promise, receiving, settings

NEVER = {"id": "big", "metric": "rowCount", "mustBeGreaterThan": 100}


@pytest.fixture
def hook():
    with receiving() as receiver:
        yield receiver


def hooked(project, url):
    return settings(project, LAKEPACT_WEBHOOK_URL=f"{url}/hooks/{SECRET}?sig={SECRET}")


@pytest.fixture
def blocked(project):
    return project.define(column("n", "integer"), quality=[NEVER]).csv("n", "1", "ada")


def test_a_blocked_run_calls_it_once_with_a_text_and_a_card(blocked, hook):
    blocked.run("--run-id", "r1", check=1, **hooked(blocked, hook.url))
    (request,) = hook.requests
    assert request.target == f"/hooks/{SECRET}?sig={SECRET}"
    assert request.headers["content-type"] == "application/json"
    (body,) = hook.bodies
    assert body["text"].splitlines() == [
        "lakepact: The load of default.t was blocked",
        "Failed rules: n.type, big",
        "Errors: run-blocked",
        "Rows: 2 read, 1 rejected, not committed",
        "Run: r1",
    ]
    (card,) = body["attachments"]
    assert card["contentType"] == "application/vnd.microsoft.card.adaptive"
    shown = [block["inlines"][0]["text"] for block in card["content"]["body"]]
    assert (body["type"], shown) == ("message", body["text"].splitlines())


def test_it_is_not_called_for_quarantined_rows_a_check_or_a_dry_run(blocked, hook):
    options = hooked(blocked, hook.url)
    blocked.check(check=1, **options)
    blocked.run("--dry-run", check=1, **options)
    assert blocked.run("--skip-rule", "big", **options).report["rows_quarantined"] == 1
    assert hook.requests == []


def test_names_stay_text(project, hook):
    name = "<!channel> & *[a](b)*\n" + "é" * 30_000
    project.define(column("n", "integer"), quality=[NEVER | {"id": None, "name": name}])
    project.csv("n", "1").run(check=1, **hooked(project, hook.url))
    (body,) = hook.bodies
    assert "&lt;!channel&gt; &amp; *[a](b)*" in body["text"]
    assert (body["mrkdwn"], len(body["text"].splitlines())) == (False, 5)
    blocks = body["attachments"][0]["content"]["body"]
    assert {block["inlines"][0]["type"] for block in blocks} == {"TextRun"}
    assert len(hook.requests[0].body) < 28_000


def test_a_service_level_that_only_warns_calls_it(project, hook):
    fields = [{"name": "n", "type": "long"}]
    contract = {"version": "1", "dataset": "t", "model": {"fields": fields}}
    contract["service_levels"] = {"row_count": {"min_rows": 5}}
    project.contract.write_text(yaml.safe_dump(contract))
    for _ in range(2):
        project.csv("n", "1").run(**hooked(project, hook.url))
    (text,) = hook.texts
    assert "default.t missed a service level\nMissed: sla:row_count" in text


def test_a_feed_that_has_stopped_calls_it(project, hook):
    flags = ("--load-mode", "incremental")
    promise(project, latency("1d")).csv("at,n", f"{ago(hours=5)},1").run(*flags)
    promise(project, latency("1h")).run(*flags, check=1, **hooked(project, hook.url))
    (text,) = hook.texts
    assert "missed a service level\nMissed: sla:latency" in text
    assert "The source has nothing new" in text


@pytest.mark.parametrize("flags", [(), ("--all-assets",)])
@pytest.mark.parametrize(("fault", "status"), [("source", 2), ("contract", 2), ("syntax", 1)])
def test_a_run_that_cannot_begin_calls_it_once(blocked, hook, fault, status, flags):
    if fault == "syntax":
        blocked.contract.write_text("schema: [")
    else:
        getattr(blocked, fault).unlink()
    blocked.run(*flags, check=status, **hooked(blocked, hook.url))
    (text,) = hook.texts
    assert ("could not run\nErrors: not-found" if status == 2 else "was blocked") in text


def test_a_busy_receiver_is_tried_again(blocked, hook):
    hook.statuses = [503]
    result = blocked.run(check=1, **hooked(blocked, hook.url))
    assert len(hook.requests) == 2
    assert "not-delivered" not in result.stdout


@pytest.mark.parametrize("fault", ["refuses", "redirects", "is down", "hangs", "is no address"])
def test_a_bad_receiver_gives_a_warning_without_its_address(blocked, hook, fault):
    hook.statuses = [302 if fault == "redirects" else 404]
    with deaf(hangs=fault == "hangs") as silent:
        url = {"is down": silent, "hangs": silent, "is no address": "hooks"}.get(fault, hook.url)
        result = lakepact(*blocked.arguments("run"), check=1, **hooked(blocked, url))
    assert result.stderr.count("warning[not-delivered]") == 1
    assert SECRET not in result.stdout + result.stderr
    assert SECRET not in json.dumps(hook.bodies)
