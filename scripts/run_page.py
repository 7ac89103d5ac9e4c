"""Runs the examples on a page of the manual, and compares their output with what the page shows.

The page's blocks are taken in order, in one folder:

  ```console            Each `$ ` line runs in one Bash, and the lines below it are its output.
                        A command may fail only if the next one is `echo $?`.
  ```python             Runs in one Python. A ```text block right after it is its output.
  ```LANG title="FILE"  Is saved as that file.
  ```diff title="FILE"  Changes that file.

Other blocks are not run. The folder is shown as `…`. Run ids, the current time, a run's duration
and its bytes may differ from the page's, and nothing else may. This file needs only
Python 3.11, so it can be copied elsewhere.
"""

import argparse
import contextlib
import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

BLOCK = re.compile(r"^```(?P<language>\w*)(?P<rest>[^\n]*)\n(?P<body>.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (?P<code>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.M)
# A UUID, or the digest in an id such as `append-…`.
RUN_ID = r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=[a-z]-)[0-9a-f]{32})\b"
TIME = r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?"
COST = (
    r"\b\d+\.\d\d(?= s from )|\b[\d.]+ (?:[KMG]i)?B(?= read| written)"
    r'|(?:(?<="duration_ms": )|(?<="bytes_written": ))\d+'
)

# Each driver runs the code on its standard input, and then prints a mark and the code's status.
BASH = """
set -o pipefail
while IFS= read -r -d '' page_code; do
  (exit "${page_status:-0}")
  eval "$page_code" < /dev/null
  page_status=$?
  echo "$0 $page_status"
done
"""
PYTHON = """
def serve():
    import json, sys, traceback
    mark = sys.argv.pop()
    for line in sys.stdin:
        try:
            exec(compile(json.loads(line), "<page>", "exec"), globals())
            print(mark, 0)
        except Exception:
            traceback.print_exc()
            print(mark, 1)
serve()
"""


class PageError(Exception):
    """An example failed, or printed something that its page does not show."""


@dataclass(frozen=True)
class Step:
    """A command, a program, a file or a change to one."""

    kind: str  # "bash", "python", "file" or "diff"
    code: str
    line: int
    file: str = ""
    output: slice | None = None  # Where in the page its output is shown.


def read_steps(text: str) -> Iterator[Step]:
    blocks = list(BLOCK.finditer(text))
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        line = text.count("\n", 0, block.start()) + 1
        if title := re.search(r'title="([^"]+)"', block["rest"]):
            kind = "diff" if block["language"] == "diff" else "file"
            yield Step(kind, block["body"], line, file=title[1])
        elif block["language"] == "console":
            if not block["body"].startswith("$ "):
                raise PageError(f"line {line}: a console block must start with a command")
            for command in COMMAND.finditer(text, *block.span("body")):
                line = text.count("\n", 0, command.start()) + 1
                yield Step("bash", command["code"], line, output=slice(*command.span("output")))
        elif block["language"] == "python":
            output = None
            if after and after["language"] == "text" and not after["rest"]:
                adjacent = not text[block.end() : after.start()].strip()
                output = slice(*after.span("body")) if adjacent else None
            yield Step("python", block["body"], line, output=output)


def apply_diff(text: str, diff: str) -> str:
    lines = diff.splitlines(keepends=True)
    old, new = (
        "\n" + "".join(line[1:] or line for line in lines if not line.startswith(other))
        for other in "+-"
    )
    text = "\n" + text
    if text.count(old) != 1:
        raise PageError(f"the file must have these lines exactly once:{old}")
    return text.replace(old, new)[1:]


class Interpreter:
    """A process that keeps its variables from one step to the next."""

    def __init__(self, command: list[str], folder: Path, env: Mapping[str, str]) -> None:
        self._mark = uuid.uuid4().hex
        self._process = subprocess.Popen(
            [*command, self._mark],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, message: str) -> tuple[str, int]:
        """Returns what the code wrote to standard output and standard error, and its status."""
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(message)
        self._process.stdin.flush()
        output = ""
        for line in self._process.stdout:
            before, mark, status = line.partition(self._mark)
            output += before
            if mark:
                return output, int(status)
        raise PageError(f"the interpreter exited with {self._process.wait()}\n{output}")

    def close(self) -> None:
        output, _ = self._process.communicate()
        if self._process.returncode != 0:
            raise PageError(f"the interpreter exited with {self._process.returncode}\n{output}")


class Session:
    """Takes a page's steps in one folder."""

    def __init__(self, folder: Path, env: Mapping[str, str], python: str) -> None:
        self._folder = folder.resolve()
        self._env = {**env, "TZ": "UTC", "PYTHONUTF8": "1"}
        self._commands = {"bash": ["bash", "-c", BASH], "python": [python, "-u", "-c", PYTHON]}
        self._interpreters: dict[str, Interpreter] = {}

    def take(self, step: Step, may_fail: bool) -> str:
        """Returns the step's output as a page would show it."""
        if step.file:
            path = self._folder / step.file
            path.parent.mkdir(parents=True, exist_ok=True)
            text = step.code
            if step.kind == "diff":
                text = apply_diff(path.read_text("utf-8"), step.code)
            path.write_text(text, "utf-8")
            return ""
        if step.kind not in self._interpreters:
            command = self._commands[step.kind]
            self._interpreters[step.kind] = Interpreter(command, self._folder, self._env)
        message = step.code + "\0" if step.kind == "bash" else json.dumps(step.code) + "\n"
        output, status = self._interpreters[step.kind].run(message)
        if status != 0 and not may_fail:
            raise PageError(f"exited with {status}\n{step.code}\n{output}")
        lines = output.replace(str(self._folder), "…").splitlines()
        return "".join(line.rstrip() + "\n" for line in lines)

    def close(self) -> None:
        for interpreter in self._interpreters.values():
            interpreter.close()


def shows(shown: str, output: str, started: datetime) -> bool:
    """Whether the two are the same but for run ids, costs, and times since `started`."""
    pattern = ""
    for part in re.finditer(f"(?P<id>{RUN_ID})|(?P<time>{TIME})|(?P<cost>{COST})|.", output, re.S):
        if part["id"]:
            pattern += RUN_ID
        elif part["cost"]:
            pattern += f"(?:{COST})"
        elif part["time"] and is_recent(part["time"], started):
            pattern += TIME
        else:
            pattern += re.escape(part[0])
    return re.fullmatch(pattern, shown) is not None


def is_recent(time: str, started: datetime) -> bool:
    moment = datetime.fromisoformat(time).replace(tzinfo=UTC)
    return started - timedelta(seconds=1) <= moment <= datetime.now(UTC)


def run_page(
    page: Path,
    folder: Path,
    *,
    env: Mapping[str, str] = os.environ,
    python: str = sys.executable,
    write: bool = False,
) -> None:
    """Raises PageError if a step fails. If only outputs differ, `write` puts them in the page."""
    text = page.read_text("utf-8")
    steps = list(read_steps(text))
    if not steps:
        raise PageError(f"{page} has nothing to run")
    started = datetime.now(UTC)
    changes: list[tuple[slice, str]] = []
    with contextlib.closing(Session(folder, env, python)) as session:
        for step, after in zip(steps, [*steps[1:], None], strict=True):
            try:
                output = session.take(step, may_fail=after is not None and after.code == "echo $?")
                if step.output is None and output:
                    raise PageError(f"no text block shows this output:\n{output}")
            except PageError as error:
                raise PageError(f"{page}:{step.line}: {error}") from None
            if step.output and not shows(text[step.output], output, started):
                changes.append((step.output, output))
    real = text
    for place, output in reversed(changes):
        real = real[: place.start] + output + real[place.stop :]
    if changes and write:
        page.write_text(real, "utf-8")
    elif changes:
        old, new = text.splitlines(keepends=True), real.splitlines(keepends=True)
        raise PageError("".join(difflib.unified_diff(old, new, str(page), "real output")))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=Path)
    parser.add_argument("--folder", type=Path, help="where to run; by default a temporary folder")
    parser.add_argument("--write", action="store_true", help="put the real output in the page")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="lakepact-page-") as temporary:
        try:
            run_page(arguments.page, arguments.folder or Path(temporary), write=arguments.write)
        except PageError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
