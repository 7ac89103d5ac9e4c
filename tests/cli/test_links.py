"""A link's file is read under its own options, and its numbers are never guessed."""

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
