import json
import re
import shutil
import subprocess
import sys

import pytest

from reroll.text.quoting import command_line

FOR_ALL = [
    "n=[1, 2]", "n=1,2", "author=Zoë O'Neil", "title=Q&A: <dice> | (cards); #1 ^ 50% ~ {a,b} *?",
    "my report.md", r"logo=C:\My Files\a.png", "@home.md", "id=ann@example.edu", "title=Wow! Dice",
    "author=D’Arcy 李", "date=", "00012345678901234567890123456789012345678", "1.10", "a=b\tc",
]  # fmt: skip
FOR_POWERSHELL_TOO = ["title=$5 a `game`", "title=Wow!", "title=“Fair”", r"logo=\\server\a.png"]
FOR_SH_ALONE = ["title=\"Q\" and 'A' for $1", "folder=a b\\", "title=two\nlines", "a=\\\nb"]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


def through_cmd(line):
    """The words that a C program gets, by Microsoft's rules for its arguments."""
    assert not re.search(r"[&|<>^()]", re.sub('"[^"]*"', "", line)), "cmd would act on this"
    words = []
    word = None
    is_quoted = False
    for token in re.findall(r'\\*"|.', line):
        if token in " \t" and not is_quoted:
            if word is not None:
                words.append(word)
            word = None
            continue
        word = word or ""
        if token.endswith('"'):
            pairs, is_escaped = divmod(len(token) - 1, 2)
            word += "\\" * pairs
            if is_escaped:
                word += '"'
            else:
                is_quoted = not is_quoted
        else:
            word += token
    return [*words, word]


def test_the_splitter_agrees_with_the_standard_librarys_joiner():
    words = ['a "b" c', "d\\", "e f\\", 'g\\"h', "", "i\\\\j"]
    assert through_cmd(subprocess.list2cmdline(words)) == words


def test_a_simple_command_has_no_quotes():
    line = "reroll build configs/a-b_c.yaml --seed 1 -P p=1/3 --set today=2024-01-31"
    assert command_line(line.split()) == line


def test_cmd_reads_the_words_back():
    assert through_cmd(command_line(FOR_ALL)) == FOR_ALL


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shell", "start", "words"),
    [
        ("sh", "", FOR_ALL + FOR_POWERSHELL_TOO + FOR_SH_ALONE),
        ("pwsh", "& ", FOR_ALL + FOR_POWERSHELL_TOO),
    ],
    ids=["sh", "pwsh"],
)
def test_a_real_shell_reads_the_words_back(shell, start, words, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    script = tmp_path / "command.ps1"
    line = start + command_line([sys.executable, "-c", ECHO, *words])
    script.write_bytes(line.encode())
    assert json.loads(subprocess.check_output([shell, script], timeout=120)) == words
