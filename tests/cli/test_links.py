"""A link's file is read under its own options, and its numbers are never guessed."""

from datetime import date

import pytest
import yaml

from tests.support.project import accepted


def linked(project, content, name="prices.csv", **options):
    project.file(name, content)
    fields = [{"name": "id", "type": "long"}, {"name": "rate", "type": "double"}]
    fields += [{"name": "price", "type": "double"}, {"name": "town", "type": "string"}]
    link = {"name": "prices", "path": name} | ({"options": options} if options else {})
    query = "SELECT s.id, s.rate, p.price, p.town FROM source s JOIN prices p USING (id)"
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}, "links": [link]}
    steps = [{"sql": query, "phase": "pre"}]
    project.contract.write_text(yaml.safe_dump(contract | {"transformations": steps}))
    return project.csv("id;rate", "1;2", "2;3")


def joined(project, *flags):
    return [(row["price"], row["town"]) for row in accepted(project.run(*flags).report)]


def test_options_say_how_the_file_is_written(project):
    content = "id;price;town\n1;1.250;Köln\n2;2,5;NA\n".encode("cp1252")
    assert "options: {encoding:" in linked(project, content).check(check=2).stderr
    linked(project, content, encoding="windows-1252", decimal=",", nullValue="NA")
    assert joined(project) == [(1250, "Köln"), (2.5, None)]


def test_a_point_beside_the_links_own_decimal_commas_is_refused(project):
    content = "id;price;town;tax\n1;1.250;Ulm;7,5\n"
    assert '"price" of the link "prices"' in linked(project, content).check(check=1).stderr
    assert joined(linked(project, content, decimal=".")) == [(1.25, "Ulm")]


@pytest.mark.parametrize(("rate", "flags"), [("2,5", ()), ("2", ("--decimal", ","))])
def test_a_point_is_refused_if_the_input_has_decimal_commas(project, rate, flags):
    linked(project, "id;price;town\n1;1.250;Ulm\n").check()
    assert "ambiguous-numbers" in project.csv("id;rate", f"1;{rate}").run(*flags, check=1).stderr
    linked(project, "id;price;town\n1;1.250;Ulm\n2;2.5;Ulm\n").csv("id;rate", f"1;{rate}")
    assert joined(project, *flags) == [(1.25, "Ulm")]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_jsons_own_numbers_in_a_link_keep_their_point(project, options):
    linked(project, '{"id": 1, "price": 1.255, "town": "Ulm"}\n', "prices.jsonl", **options)
    assert joined(project, "--decimal", ",") == [(1.255, "Ulm")]


def test_an_unknown_option_is_refused(project):
    told = linked(project, "id,price,town\n", colour="red").check(check=1).stderr
    assert "links.options.colour is not supported" in told


def looked_up(project, kind, *values, **options):
    """A contract whose field `v` is looked up in a link that has these values."""
    lines = (f"{number};{value}\n" for number, value in enumerate(values, 1))
    project.file("ref.csv", "id;v\n" + "".join(lines))
    fields = [{"name": "id", "type": "long"}, {"name": "v", "type": kind}]
    link = {"name": "ref", "path": "ref.csv"} | ({"options": options} if options else {})
    lookup = {"field": "v", "reference": "ref", "on": "id", "key": "id", "value": "v"}
    contract = {"version": "1.0", "dataset": "t", "model": {"fields": fields}, "links": [link]}
    project.contract.write_text(
        yaml.safe_dump(contract | {"transformations": [{"lookup": lookup}]})
    )
    return project.csv("id", "1", "2")


def values(project, *flags):
    return [row["v"] for row in accepted(project.run(*flags).report)]


@pytest.mark.parametrize(
    ("kind", "given", "flags", "options", "right"),
    [
        (
            "date",
            ["01/02/2024", "03/04/2024"],
            ["--date-format", "d/M/yyyy"],
            {"dateFormat": "M/d/yyyy"},
            [date(2024, 1, 2), date(2024, 3, 4)],
        ),
        ("string", ["NA", "DE"], ["--null-value", "NA"], {"null_values": ["NA"]}, [None, "DE"]),
        (
            "double",
            ["1.250", "NA"],
            ["--decimal", ",", "--null-value", "NA"],
            {"decimal": "."},
            [1.25, None],
        ),
    ],
)
def test_the_runs_flags_do_not_decide_what_a_link_means(
    project, kind, given, flags, options, right
):
    told = looked_up(project, kind, *given).run(*flags, check=2).stderr
    assert "error[ambiguous-link]" in told
    assert '"v" of the link "ref"' in told
    assert values(looked_up(project, kind, *given, **options), *flags) == right


def test_a_links_dates_among_other_text_are_not_read_in_the_runs_format(project):
    looked_up(project, "date", "01/02/2024", "unknown", dateFormat="M/d/yyyy")
    assert "ambiguous-link" in project.run("--date-format", "d/M/yyyy", check=2).stderr


def test_values_with_one_meaning_need_no_options(project):
    looked_up(project, "date", "13/02/2024", "NA")
    flags = ("--date-format", "d/M/yyyy", "--null-value", "NA")
    assert values(project, *flags) == [date(2024, 2, 13), None]


def test_the_inputs_null_value_matches_no_key_of_a_link(project):
    looked_up(project, "string", "a").file("ref.csv", "id;v\nNA;Namibia\nDE;Germany\n")
    project.contract.write_text(project.contract.read_text().replace("long", "string"))
    rows = accepted(project.csv("id", "DE", "NA").run("--null-value", "NA").report)
    assert rows == [{"id": "DE", "v": "Germany"}, {"id": None, "v": None}]
