import errno

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from fleetsim.cli.terminal import say, show_table
from fleetsim.errors import InputError
from fleetsim.files import atomic, json_text, read_csv, write_csv


@given(st.lists(st.text("=+-@'\", \t\nNA01é", min_size=1), min_size=1))
@example(["=1+1", "'=1+1", "-5", "NA", "007"])
def test_any_name_comes_back_from_a_csv_file(tmp_path, names):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"name": names, "x": 0.1}))
    assert read_csv(tmp_path / "t.csv", ["name"])["name"].tolist() == names


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"=a": ["=1+1", "@x", " +A1", "-5"], "kwh": -1.5}))
    assert pd.read_csv(tmp_path / "t.csv").to_dict("list") == {
        "'=a": ["'=1+1", "'@x", "' +A1", "-5"],
        "kwh": [-1.5] * 4,
    }


def test_a_full_disk_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "t.txt"
    path.write_text("whole")
    with pytest.raises(InputError, match="No space left"), atomic(path) as partial:
        partial.write_text("ha")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


def test_json_has_null_for_nan():
    assert json_text({"a": [float("nan"), float("inf"), 1.5]}, indent=None) == '{"a": [null, null, 1.5]}'


def test_markup_and_control_characters_are_printed_as_text(capsys):
    say("[red]a[/red] :smile: \x1b[2J")
    show_table(["[b]"], [["[/x]\x07"]])
    printed = capsys.readouterr().out
    assert "[red]a[/red] :smile: \\x1b[2J" in printed and "[b]" in printed and "[/x]\\x07" in printed
