"""A mistake gives one message and loses nothing, and so does an accident."""

import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

AFIELD = [sys.executable, "-m", "afield"]
EARLIER = b"an earlier file"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit missing.csv --output kept.csv", "missing.csv"),
        ("fit wrong.csv --output kept.csv", "--column"),
        ("fit TOWN --output no/such/folder.afield", "there is no folder"),
        ("fit TOWN --output .", "it is a folder"),
        ("fit wrong.csv --output wrong.csv", "is an input"),
        ("fit TOWN --model svdd --output kept.csv", "Closest: svd"),
        ("fit TOWN --model svd --set factor=3 --output kept.csv", "factors"),
        ("recommend missing.afield --all", "missing.afield"),
        ("recommend wrong.csv --all", "not an afield model"),
        ("recommend MODEL", "Say who"),
        ("recommend MODEL --user nobody --output kept.csv", "'nobody' is not in this model"),
        ("recommend MODEL --rate Qqqq=5 --output kept.csv", "No place is called 'Qqqq'"),
        ("recommend MODEL --rate five", "NAME=STARS"),
        ("recommend MODEL --all --user a", "go alone"),
        ("recommend MODEL --all --category Piza --output kept.csv", "Closest: Pizza"),
        (
            "recommend MODEL --all --category Pizza --exclude-category Pizza --output kept.csv",
            "No place passes",
        ),
        ("recommend MODEL --all --adventure 2", "from 0 to 1"),
        ("recommend MODEL --all --open-at someday", "Fri 19:00"),
        ("recommend MODEL --near 95,10", "near"),
        ("update MODEL", "Give new reviews"),
    ],
)
def test_a_mistake_exits_2_with_one_message(command, town_folder, town_model_file, line, message):
    Path("kept.csv").write_bytes(EARLIER)
    Path("wrong.csv").write_text("colour,shape,size\nred,round,big\n")
    known = {"TOWN": town_folder, "MODEL": town_model_file}
    status, out, err = command(*(known.get(word, word) for word in line.split()))
    assert (status, out) == (2, "") and err.count("Error:") == 1 and message in err
    assert Path("kept.csv").read_bytes() == EARLIER and len(list(Path().iterdir())) == 2


def test_help_imports_no_numerical_library():
    code = "import sys, afield.cli; afield.cli.run(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "recommend" in loaded and not {"numpy", "polars", "numba", "scipy"} & set(loaded.split())


def test_a_closed_pipe_is_silent(town_model_file):
    words = [*AFIELD, "recommend", town_model_file, "--all", "--format", "csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
        assert b"Error" not in child.stderr.read()


@pytest.mark.parametrize("name", ["lists.csv", "lists.parquet"])
def test_a_full_disk_leaves_the_earlier_file_and_no_litter(town_model_file, tmp_path, name):
    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    (tmp_path / name).write_bytes(EARLIER)
    words = [
        *AFIELD,
        "recommend",
        town_model_file,
        "--all",
        "-n",
        "40",
        "--output",
        tmp_path / name,
    ]
    done = subprocess.run(words, capture_output=True, text=True, preexec_fn=little_room)
    assert done.returncode == 2 and "Cannot write" in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EARLIER]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_being_stopped_while_writing_leaves_the_earlier_file_and_no_litter(tmp_path, number):
    if number == signal.SIGKILL and not hasattr(os, "O_TMPFILE"):
        pytest.skip("only Linux has files with no name")
    code = f"""
import os, sys, time, afield.cli, afield.runtime.files as files
@afield.cli.app.command()
def write():
    with files.replacing(sys.argv[0]) as file:
        file.write(bytes(100_000))
        os.kill(os.getpid(), {int(number)})
        time.sleep(60)
sys.argv = [sys.argv[1], "write"]
afield.cli.main()
"""
    (tmp_path / "model").write_bytes(EARLIER)
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "model"], capture_output=True)
    assert done.returncode and b"Traceback" not in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EARLIER]


def test_names_stay_text_in_a_terminal_and_a_spreadsheet(command):
    Path("reviews.csv").write_text("user_id,item_id,rating\na,-1,5\nb,=2,4\nc,3,3\n")
    Path("places.csv").write_text("item_id,name\n-1,=SUM(A1)\n=2,\x1b[31m[bold]Red\n3,Plain\n")
    command("fit", "reviews.csv", "--items", "places.csv", "--output", "model")
    shown = command("recommend", "model", "--user", "c")[1]
    assert "\x1b" not in shown and "[bold]Red" in shown
    table = command("recommend", "model", "--user", "c", "--format", "csv")[1]
    assert ",-1,'=SUM(A1)," in table and ",=2," in table
