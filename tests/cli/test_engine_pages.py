"""The tests install each reader as its page says: the same packages, and no others."""

import re
from xml.etree import ElementTree

import pytest
import yaml

from peers import releases, spark
from tests.interop import manual
from tests.support.cli import ROOT

# The parts of each engine's own distribution, and the JSON library of the tests' driver.
BUILT_IN = {
    "spark": {"spark-sql_2.12", "gson"},
    "flink": {
        "flink-clients",
        "flink-connector-files",
        "flink-table-api-java-bridge",
        "flink-table-planner_2.12",
        "flink-table-runtime",
        "gson",
    },
}


def page(name):
    return (ROOT / f"docs/guides/{name}.md").read_text()


@pytest.mark.parametrize(
    ("name", "folder", "version"),
    [
        ("spark", "spark_iceberg", releases.SPARK_ICEBERG.version),
        ("flink", "flink", releases.FLINK.version),
    ],
)
def test_a_java_engine_has_the_jars_on_its_page(name, folder, version):
    pom = ElementTree.parse(ROOT / f"peers/java/{folder}/pom.xml")
    jars = {
        ":".join(each.findtext(part) for part in ("groupId", "artifactId", "version"))
        for each in pom.iterfind("dependencies/dependency")
        if each.findtext("artifactId") not in BUILT_IN[name]
    }
    text = page(f"engines/{name}")
    named = set(re.findall(r"\borg\.[\w.]+:[\w.-]+:[\d.]*\d", text))
    assert named == {jar.replace("${peer.version}", version) for jar in jars}
    assert f"{name.title()} {version}" in text


@pytest.mark.parametrize("name", ["pyiceberg", "duckdb"])
def test_a_python_reader_is_the_release_on_its_page(name):
    """The engine tests install from the page itself. The others take this file."""
    pinned = (ROOT / "tests/requirements.txt").read_text().split()
    for package in manual.pip_packages(manual.example(name, "sh", {})):
        assert re.sub(r"\[.*\]", "", package) in pinned


def test_trino_is_the_package_on_its_page():
    [package] = yaml.safe_load((ROOT / "peers/trino/environment.yml").read_text())["dependencies"]
    assert f"`{package}`" in page("engines/trino")


def test_pyspark_is_installed_as_its_page_says():
    newest = [*spark.REQUIREMENTS.values()][-1]
    introduction = page("spark").partition("\n## ")[0]
    assert manual.pip_packages(introduction) == newest.read_text().split()
    assert all(version in page("spark") for version in spark.REQUIREMENTS)
