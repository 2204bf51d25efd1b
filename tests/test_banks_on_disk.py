from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import banks

import gainbook as gb

names = st.one_of(
    st.sampled_from(["007", "1.0", "NA", "=1+1", "'=x", "-3", "@a", "a,b", 'a"b', "a;b", "item"]),
    st.text(st.characters(categories=["L", "N", "P", "S", "M"]), min_size=1, max_size=5),
)
thresholds = st.dictionaries(
    names, st.lists(st.floats(-50, 50), min_size=1, max_size=4), min_size=1
)


@given(st.one_of(banks, thresholds.map(gb.ItemBank.from_thresholds)))
def test_a_round_trip_is_exact(tmp_path_factory, bank):
    path = tmp_path_factory.mktemp("banks") / "bank.csv"
    bank.to_csv(path)
    again = gb.read_bank(path)
    assert again == bank and again.thresholds.equals(bank.thresholds)
    assert not any(line.startswith(("=", "@")) for line in path.read_text().splitlines())


def read(tmp_path, text):
    (tmp_path / "bank.csv").write_bytes(text.encode())
    return gb.read_bank(tmp_path / "bank.csv")


@pytest.mark.parametrize(
    ("text", "betas"),
    [
        (
            "item,threshold_1,threshold_2\na,-1.5,0.25\n'=b,2.0,\n",
            [[0, 1.5, 1.25], [0, -2, -np.inf]],
        ),
        ("item,beta_1,beta_2\na,-inf,0.25\n'=b,2.0,\n", [[0, -np.inf, 0.25], [0, 2, -np.inf]]),
        (
            "item,beta_0,beta_1,beta_2\na,-inf,0.0,1.0\n'=b,0.0,2.0,\n",
            [[-np.inf, 0, 1], [0, 2, -np.inf]],
        ),
    ],
)
def test_files_in_format_1_open_for_good(tmp_path, text, betas):
    bank = read(tmp_path, text)
    assert bank.items == ("a", "=b") and bank.betas.tolist() == betas


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy bank\r\n\r\nItem;Threshold 1;Threshold 2;Wording\r\n"
        "a;-1,5;0,25;x\r\n;;;\r\nb;2;NA;y\r\n",
        "threshold_2\tthreshold_1\titem\n0.25\t−1.5\ta\n\n\t2\tb",
        '"","item","threshold_1","threshold_2"\n"1","a",-1.5,0.25\n"2","b",2,NA\n',
        "item, threshold_1, threshold_2\na, -1.5, 0.25\nb, 2\n",
    ],
)
def test_banks_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == gb.ItemBank.from_thresholds({"a": [-1.5, 0.25], "b": [2]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("item,b1,b2\na,0,1\n", "Name its convention"),
        ("name,value\na,0\n", "threshold_1 or beta_1"),
        ("item,threshold_1\n", "no rows"),
        ("item,threshold_1,beta_2\na,0,1\n", "must be threshold_1"),
        ("item,threshold_1,threshold_3\na,0,1\n", "none missing"),
        ("item,Item location,threshold_1\na,1,0\n", "location"),
        ("item,Location (logits),threshold_1\na,1,0\n", "location"),
        ("item,Discrim,threshold_1\na,1.7,0\n", "slope"),
        ("item,threshold_1,treshold_2\na,0,1\n", "misspelt"),
        ("item,threshold_1,threshold_2\na,0,1\nc -1 2\n", "Row 3"),
        ("item,slope,threshold_1\na,1.7,0\n", "slope"),
        ("item,threshold_1\na,0\nb,high\n", "Row 3, threshold_1: 'high'"),
        ("item,threshold_1\na,0\na,1\n", "repeated: a"),
        ("item,threshold_1\na,0\n,1\n", "no name"),
        ("item,threshold_1\na,0.5\nb,1\nTotal,1.5\n", "'Total' sums up"),
        ("item,threshold_1\na,0,5\n", "Row 2 has 3 cells"),
    ],
)
def test_unclear_banks_are_refused(tmp_path, text, message):
    with pytest.raises(gb.InputError, match=message):
        read(tmp_path, text)


def test_a_bank_in_format_2_opens_for_good(tmp_path):
    text = (
        "item,threshold_1,threshold_2,highest_score,constant_score,lowest_code,was_reversed\n"
        "sleep,-1.0,0.5,3,,1,0\nmood,0.25,,1,,1,1\nharm,,,3,0,1,0\n"
    )
    (tmp_path / "bank.csv").write_text(text)
    bank = gb.read_bank(tmp_path / "bank.csv")
    assert bank == gb.ItemBank.from_thresholds({"sleep": [-1, 0.5], "mood": [0.25]})
    assert (bank.max_score, bank.constant, bank.csv()) == (4, {"harm": 0}, text)
    assert (bank.lowest_code, bank.reversed_items) == (1, ("mood",))


def test_a_bank_is_opened_once(tmp_path, monkeypatch):
    path = tmp_path / "bank.csv"
    path.write_text("item,threshold_1\na,0.5\n")
    opened = []
    open_path = Path.open

    def counted_open(self, *arguments, **options):
        opened.append(self)
        return open_path(self, *arguments, **options)

    monkeypatch.setattr(Path, "open", counted_open)
    assert gb.read_bank(path).items == ("a",)
    assert opened == [path]
