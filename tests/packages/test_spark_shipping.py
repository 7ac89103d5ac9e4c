"""Ships the wheel to Spark's executors with the commands of the Spark page."""

import os
import subprocess
from pathlib import Path

from peers.install import python_environment
from peers.jvm import java_home
from peers.spark import REQUIREMENTS, VERSION
from tests.packages.dist import DIST
from tests.python.scripts import HEAD, code_blocks

JOB = """
import lakepact.spark
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
report = lakepact.spark.run(spark, CONTRACT, ORDERS)
[there] = spark.sparkContext.parallelize([0], 1).map(lambda _: lakepact.__file__).collect()
print(report.rows_accepted, report.rows_quarantined, there != lakepact.__file__)
"""
SETTINGS = """
spark.master local-cluster[1,1,1024]
spark.driver.host 127.0.0.1
spark.driver.bindAddress 127.0.0.1
spark.master.rest.enabled false
spark.ui.enabled false
"""


def test_executors_use_an_archive_of_the_installed_wheel(tmp_path):
    python = Path(python_environment(REQUIREMENTS[VERSION]))
    [pyspark] = python.parents[1].glob("lib/*/site-packages/pyspark")
    home = tmp_path / "spark"  # Executors write under it.
    (home / "conf").mkdir(parents=True)
    (home / "conf/spark-defaults.conf").write_text(SETTINGS)
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(pyspark / name)
    (tmp_path / "dist").symlink_to(DIST)
    (tmp_path / "job.py").write_text(HEAD + JOB)
    env = {
        "JAVA_HOME": java_home(),
        "PATH": f"{python.parent}:{os.defpath}",
        "SPARK_HOME": home,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    commands = code_blocks("docs/guides/spark.md", "sh")
    commands = commands[commands.index("pip install --no-index --find-links dist --target") :]
    done = subprocess.run(
        ["bash", "-ec", commands], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "16 4 True" in done.stdout.splitlines()
