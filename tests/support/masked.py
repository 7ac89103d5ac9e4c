"""A warehouse of masked tables, for tests of what they remember."""

import hashlib
import json
import os

import yaml

from tests.support.cli import lakepact

SALT = "q8Zr3Xk7Vb1Nw5Hc9Tj2Lm6Pd4Fy0Gs8"
KEY = "hT4qvXr0cLm8+Zy2eWk7uNb5/sJd9gPa"
REDACTED = "***REDACTED***"


def digest(value, salt=SALT):
    return hashlib.sha256((salt + value).encode()).hexdigest()


def text(name, masking=None, **keys):
    """One LakeLogic field."""
    return {"name": name, "type": "string", **keys} | ({"masking": masking} if masking else {})


class Lake:
    """Each command takes `salt` and `key`, which may be None, and the exit code as `check`."""

    def __init__(self, folder):
        self.folder = folder
        self.files = 0

    def command(self, *words, salt=SALT, key=KEY, unsalted=None, check=0):
        env = {name: value for name, value in os.environ.items() if "_PII_" not in name}
        given = {"SALT": salt, "KEY": key, "UNSALTED": unsalted}
        env |= {f"LAKEPACT_PII_{name}": value for name, value in given.items() if value}
        return lakepact(*words, "--warehouse", self.folder / "w", env=env, check=check)

    def file(self, suffix, content):
        self.files += 1
        path = self.folder / f"{self.files}.{suffix}"
        path.write_text(content)
        return path

    def csv(self, *lines):
        return self.file("csv", "".join(line + "\n" for line in lines))

    def contract(self, table, *fields, **keys):
        model = {"fields": [{"name": "id", "type": "long"}, *fields]}
        document = {"version": "1.0.0", "info": {"table_name": table}, "model": model, **keys}
        return self.file("yaml", yaml.safe_dump(document))

    def run(self, contract, source, *flags, **options):
        return self.command("run", "--contract", contract, "--source", source, *flags, **options)

    def write(self, table, source, **options):
        return self.command("table", "write", table, "--source", source, **options)

    def values(self, table, expression="v"):
        query = f"SELECT {expression} AS value FROM {table} ORDER BY id"
        lines = self.command("query", "--format", "jsonl", query).stdout.splitlines()
        return [json.loads(line)["value"] for line in lines]

    def schemas(self, table):
        return sorted((self.folder / "w/default.db" / table / "schema").glob("schema-*"))

    def options(self, table):
        return json.loads(self.schemas(table)[-1].read_text())["options"]

    def forget_checks(self, table):
        """Leaves only the notes that tables had before they had check values."""
        for path in self.schemas(table):
            schema = json.loads(path.read_text())
            schema["options"] = {
                name: value
                for name, value in schema["options"].items()
                if not name.endswith(("-check", ".mask-format", ".holds"))
            }
            path.write_text(json.dumps(schema))
