"""The guides' DAG and asset in the real Airflow and Dagster, on good days and bad ones."""

import subprocess

from tests.support.cli import lakepact
from tests.support.pages import check_page

LACKS_A_REQUIRED_COLUMN = "amount\n5.00\n"


def stored(folder):
    sql = "SELECT count(*) FROM orders"
    return int(lakepact("query", sql, "--format", "csv", cwd=folder).stdout.split()[1])


def attempt(command, folder, env):
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=300, check=False
    )
    return done.returncode, done.stdout + done.stderr


def test_the_airflow_guide(airflow, tmp_path):
    check_page("docs/guides/airflow.md", tmp_path, airflow.env)

    env = {**airflow.env, "SHOP_DATA": str(tmp_path), "AIRFLOW_HOME": str(tmp_path)}
    env["AIRFLOW__CORE__LOAD_EXAMPLES"] = "false"
    (tmp_path / "landing/02.csv").write_text(LACKS_A_REQUIRED_COLUMN)
    code, log = attempt(["airflow", "dags", "test", "orders"], tmp_path, env)
    assert code == 1, log
    assert "AirflowFailException" in log
    assert "missing-column" in log
    assert "up_for_retry" not in log.lower()
    assert stored(tmp_path) == 2


def test_the_dagster_guide(dagster, tmp_path):
    check_page("docs/guides/dagster.md", tmp_path, dagster.env, python=dagster.python)

    env = {**dagster.env, "SHOP_DATA": str(tmp_path)}
    script = "import dagster as dg, shop; dg.Definitions.validate_loadable(shop.defs)\n"
    command = [dagster.python, "-c", script + "dg.materialize([shop.orders])"]
    code, log = attempt(command, tmp_path, env)
    assert code == 0, log

    (tmp_path / "landing/02.csv").write_text(LACKS_A_REQUIRED_COLUMN)
    code, log = attempt(command, tmp_path, env)
    assert code == 1, log
    assert "missing-column" in log
    assert "STEP_UP_FOR_RETRY" not in log
    assert stored(tmp_path) == 2
