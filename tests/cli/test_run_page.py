"""The runner of the manual's examples must fail on a page that is wrong."""

import pytest

from scripts.run_page import PageError, run_page

RUN_ID = "60c5d73e-6c95-435e-886e-342a1150dbe3"


def console(*lines):
    return "```console\n" + "".join(f"{line}\n" for line in lines) + "```\n"


def run(tmp_path, text, **options):
    page = tmp_path / "page.md"
    page.write_text(text)
    run_page(page, tmp_path, **options)
    return page.read_text()


def test_steps_share_their_files_and_variables(tmp_path):
    text = (
        '```yaml title="in/a.yaml"\na: 1\n\nb: 2\n```\n'
        '```diff title="in/a.yaml"\n\n-b: 2\n+b: 3\n```\n'
        + console("$ cd in; x=4", "$ cat \\", "    a.yaml", "a: 1", "", "b: 3")
        + "```sh\nexit 1\n```\n"
        + console("$ echo $x $PWD >&2; false", "4 …/in", "$ echo $?", "1")
        + "```python\nx = 5\n```\n```python\nprint(x)\n```\n\n```text\n5\n```\n"
    )
    assert run(tmp_path, text) == text


def test_run_ids_and_the_current_time_may_differ(tmp_path):
    run_id, time = "$ cat /proc/sys/kernel/random/uuid", "$ date +%FT%T"
    text = console(run_id, RUN_ID, time, "2026-03-02T08:00:00")
    text += console(f"$ echo append-{'a' * 32}", f"append-{'b' * 32}")
    assert run(tmp_path, text, write=True) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Only prose.\n", "nothing to run"),
        (console("$ echo 1", "2"), r"-2\n\+1"),
        (console("$ echo 1"), r"\+1"),
        (console("$ echo 2020-01-01T00:00:00", "2020-01-01T00:00:01"), "real output"),
        (console(f"$ echo {RUN_ID}", "none"), "real output"),
        (console(f"$ echo {'a' * 32}", "b" * 32), "real output"),
        (console("$ true", "$ false | cat"), "page.md:3: exited with 1"),
        (console("$ exit 0"), "the interpreter exited"),
        (console("sql> SELECT 1"), "must start with a command"),
        ("```python\n1 / 0\n```\n", "ZeroDivisionError"),
        ("```python\nprint(1)\n```\nProse.\n```text\n1\n```\n", "no text block"),
        ('```text title="a"\nab\n```\n```diff title="a"\n-b\n+c\n```\n', "exactly once"),
    ],
)
def test_a_wrong_page_fails(tmp_path, text, message):
    with pytest.raises(PageError, match=message):
        run(tmp_path, text)


def test_write_puts_the_real_output_in_the_page(tmp_path):
    written = run(tmp_path, console("$ echo 1", "$ seq 2", "old"), write=True)
    assert written == console("$ echo 1", "1", "$ seq 2", "1", "2")
