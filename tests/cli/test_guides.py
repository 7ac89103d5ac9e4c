"""The commands of the tutorial and the guides print what their pages show."""

import subprocess

import pytest
import yaml

from peers.install import conda_environment
from tests.support.cli import ROOT
from tests.support.pages import check_page, reader_env


@pytest.mark.parametrize(
    "page",
    [
        "start/tutorial",
        "guides/bronze-to-silver",
        "guides/erasure-request",
        "guides/messy-files",
        "guides/monitoring",
    ],
)
def test_the_commands_print_what_the_page_shows(tmp_path, page):
    check_page(f"docs/{page}.md", tmp_path)


def failed_steps(repository, env):
    """Runs the workflow's commands as GitHub does, but for the one that installs lakepact."""
    workflow = yaml.safe_load((repository / ".github/workflows/contracts.yml").read_text())
    install, *steps = [step for step in workflow["jobs"]["contracts"]["steps"] if "run" in step]
    assert install["run"].startswith("pip install")
    codes = {
        step["name"]: subprocess.call(["bash", "-e", "-c", step["run"]], cwd=repository, env=env)
        for step in steps
    }
    return {name: code for name, code in codes.items() if code != 0}


def test_the_hook_and_the_workflow_of_the_ci_guide(tmp_path):
    tools = conda_environment("hooks", ROOT / "peers/hooks.yml") / "bin"
    repository = tmp_path / "repository"
    repository.mkdir()
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    env = reader_env(
        tools,
        GIT_CONFIG_GLOBAL=str(tmp_path / "gitconfig"),
        GIT_CONFIG_NOSYSTEM="1",
        PRE_COMMIT_HOME=str(tmp_path / "pre-commit"),
        RUNNER_TEMP=str(tmp_path),
    )

    def shell(command):
        subprocess.run(["bash", "-e", "-c", command], cwd=repository, env=env, check=True)

    check_page("docs/guides/ci.md", repository, env)
    shell("actionlint .github/workflows/contracts.yml")
    assert failed_steps(repository, env) == {"Refuse breaking changes": 1, "Check the sample": 1}
    assert (repository / "report.html").exists()

    shell("sed -i s/1.0.0/1.0.1/ contracts/*; sed -i /^1002/d samples/*; git commit -am Mend")
    assert failed_steps(repository, env) == {}

    shell("git mv contracts/orders.odcs.yaml contracts/sales.odcs.yaml; git commit -m Move")
    assert "Refuse breaking changes" in failed_steps(repository, env)
