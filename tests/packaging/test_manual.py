"""The man page and the shell's completion, against the command line itself."""

import re
import subprocess
from collections.abc import Iterator

import pytest

from validation.program import EXAMPLES, PROGRAM, ROOT

MANUAL = ROOT / "packaging/tacit.1"
COMPLETION = ROOT / "packaging/tacit.bash"


def options_by_command(*command: str) -> Iterator[tuple[str, set[str]]]:
    text = subprocess.check_output([PROGRAM, *command, "--help"], text=True)
    if command and " SUBCOMMAND" not in text:
        yield " ".join(command), set(re.findall(r"^ {2,10}(--[\w-]+)", text, re.MULTILINE))
    for name in re.findall(r"^  ([a-z0-9]+) ", text.lower().partition("subcommands:")[2], re.MULTILINE):
        yield from options_by_command(*command, name)


def test_the_man_page_has_exactly_the_commands_and_their_options() -> None:
    documented = {}
    for section in MANUAL.read_text().replace("\\-", "-").split("\n.SS tacit ")[1:]:
        command = re.split(r" ?[A-Z[\n]", section)[0]
        tags = re.findall(r"^\.TP\n(.*)", section.partition("\n.SH")[0], re.MULTILINE)
        documented[command] = set(re.findall(r"--[\w-]+", " ".join(tags)))
    assert documented == dict(options_by_command())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("r", ["run", "report"]),
        ("import ", ["gkv", "gs2", "stella", "gene", "cgyro", "gx"]),
        ("import gkv --k", ["--kx-modes", "--ky-modes"]),
        ("run case.toml --t", ["--threads", "--trace"]),
        ("run info --h", ["--help"]),
        ("run --trace --device ", ["auto", "cpu", "gpu"]),
        ("bench --threads 2 c", ["collectives"]),
        ("bench collectives --only allg", ["allgather", "allgatherv"]),
        ("init cy", sorted(path.stem for path in EXAMPLES.glob("cy*.toml"))),
        ("run --output ", []),  # the shell then offers files
    ],
)
def test_completion(typed: str, offered: list[str]) -> None:
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tacit; echo "${COMPREPLY[@]}"'
    words = subprocess.check_output(["bash", "-c", script, COMPLETION, PROGRAM, *typed.split(" ")], text=True)
    assert words.split() == offered
