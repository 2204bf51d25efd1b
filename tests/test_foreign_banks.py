"""Other programs' parameter files give the right thresholds, or are refused."""

import json
import re

import numpy as np
import pytest

import gainbook as gb

# The method, the mean threshold, and the distance from a tightly converged fit.
ERM, CENTRED, TAM, MIRT = (
    ("cml", 0.0945, 2e-4),
    ("cml", 0, 4e-5),
    ("mml", 0.7956, 0.016),
    ("mml", 0.8083, 4e-4),
)
FROM_R = {
    "erm_threshtable": ERM,
    "erm_threshtable_list": ERM,
    "erm_betapar": ERM,
    "psychotools_threshpar_matrix": CENTRED,
    "psychotools_threshpar_vector": CENTRED,
    "psychotools_coef": ("cml", 1.2332, 4e-5),
    "dexter_coef": CENTRED,
    "tam_xsi": TAM,
    "tam_item": TAM,
    "tam_item_irt": TAM,
    "tam_pcm2_xsi": ("mml", 0.7963, 0.016),
    "tam_thurstonian": TAM,
    **{f"mirt_{part}_irtpars_{x}": MIRT for part in ("items", "coef") for x in ("true", "false")},
}
ASKED = {
    "psychotools_threshpar_vector": "thresholds",
    "psychotools_coef": "cumulative",
    "tam_thurstonian": "thurstonian",
}


@pytest.mark.parametrize("name", FROM_R)
def test_exports_from_r(shared, name):
    path, (method, mean, error) = shared / "formats" / "r" / f"{name}.csv", FROM_R[name]
    if name in ASKED:
        with pytest.raises(gb.InputError, match="Name its convention"):
            gb.read_bank(path)
    found = gb.read_bank(path, convention=ASKED.get(name)).thresholds
    peer = json.loads((shared / "reference" / "verbal_aggression_poly.json").read_text())[method]
    assert found.index[0] == "S1WantCurse" and found.to_numpy().mean() == pytest.approx(
        mean, abs=1e-4
    )
    shift = found.to_numpy().mean() if method == "cml" else 0
    np.testing.assert_allclose(found - shift, peer["thresholds"], atol=error)


@pytest.mark.parametrize(
    ("name", "items", "item", "thresholds"),
    [
        ("conquest_pcm_ex2.shw", 10, "1", [-0.376, 1.882]),
        ("conquest_pcm_ex2a.shw", 8, "Earth pictu..", [-0.650, 0.256, 2.704]),
        ("conquest_pcm_ex2a.shw", 8, "Falling off", [-1.416, 1.969, 1.265]),
        ("conquest_rsm_ex2b-2.shw", 10, "Curriculum ..", [-0.468, 1.900]),
        ("winsteps_ifile_lsat.txt", 5, "Item 1", [-1.55]),
        ("winsteps_ifile_anchored.txt", 12, "q04", [-0.91]),
        ("winsteps_isfile_pcm.txt", 20, "1", [-0.53, 0.39, 1.01]),
        ("winsteps_isfile_pcm.txt", 20, "2", [-1.06, 0.61]),
    ],
)
def test_listings(shared, name, items, item, thresholds):
    bank = gb.read_bank(shared / "formats" / name)
    assert len(bank) == items
    np.testing.assert_allclose(bank[item].thresholds.iloc[0], thresholds, atol=1e-9)


def read(tmp_path, text, convention=None):
    (tmp_path / "bank.csv").write_text(text)
    return gb.read_bank(tmp_path / "bank.csv", convention=convention)


@pytest.mark.parametrize("scale", [0.59, 4.55, 10])
@pytest.mark.parametrize("name", ["winsteps_ifile_lsat.txt", "winsteps_isfile_pcm.txt"])
def test_rescaled_winsteps_measures(shared, tmp_path, name, scale):
    title, header, *rows = (shared / "formats" / name).read_text().splitlines()
    scaled = re.compile("MEASURE|MODLSE|ERROR|BOT.*|50%PRB")
    names = header.replace("AT CAT", "AT_CAT").split()
    rows = [
        " ".join(
            f"{scale * float(x):.2f}" if scaled.fullmatch(n) else x
            for n, x in zip(names, row.split(None, len(names) - 1), strict=True)
        )
        for row in rows
    ]
    with pytest.raises(gb.InputError, match="cannot be logits"):
        read(tmp_path, "\n".join([title, header, *rows]))


@pytest.mark.parametrize(
    ("text", "convention"),
    [
        (",Location,Threshold 1,Threshold 2/a,0.5,-1,2/b-c,-1,-1,NA", None),
        ("item,location,threshold_1,threshold_2/a,0.5,-1.5,1.5/b-c,-1,0,", "relative"),
        (",x/beta a.c1,1/beta a.c2,-1/beta b-c.c1,1", None),
        (",x/thresh beta a.c1,-1/thresh beta a.c2,2/thresh beta b-c.c1,-1", None),
        (",C1,C2/a,-1,2/b-c,-1,NA", "thresholds"),
        (",xsi,se.xsi/a,0.5,0/b-c,-1,0/a_step1,-1.5,0", None),
        (",item,alpha,beta,tau.Cat1,tau.Cat2/1,a,1,0.5,-1.5,1.5/2,b-c,1,-1,NA,NA", None),
        (
            ",item,N,M,xsi.item,AXsi_.Cat1,AXsi_.Cat2,B.Cat1.Dim1,B.Cat2.Dim1"
            "/a,a,9,1,0.5,-1,1,1,2/b-c,b-c,9,1,-1,-1,NA,1,0",
            None,
        ),
        (",a,b1,b2,b,g,u/a,1,-1,2,NA,NA,NA/b-c,1,NA,NA,-1,0,1", None),
        (
            ",a1,ak0,ak1,ak2,d0,d1,d2,d,g,u/a,1,0,1,2,0,1,-1,NA,NA,NA"
            "/b-c,1,NA,NA,NA,NA,NA,NA,1,0,1",
            None,
        ),
        ("Wave 1,,,/b2,note,b1,a,/2,x,-1,1,a/,y,-1,1,b-c/From the manual", None),
        ("item;step 1;step 2/a;-1,0;2,0/b-c;-1,0;", "thresholds"),
    ],
)
def test_items_with_unequal_numbers_of_categories(tmp_path, text, convention):
    expected = gb.ItemBank.from_thresholds({"a": [-1, 2], "b-c": [-1]})
    assert read(tmp_path, text.replace("/", "\n"), convention) == expected


def test_rating_scale_steps_and_skipped_scores(tmp_path):
    shared_steps = read(tmp_path, ",xsi,se.xsi\na,0.5,0\nb,1,0\nCat1,-1.5,0")
    assert shared_steps == gb.ItemBank.from_thresholds({"a": [-1, 2], "b": [-0.5, 2.5]})
    skipped = read(tmp_path, ",item_id,item_score,beta\n1,a,2,0.5\n2,a,3,1\n")
    assert skipped.betas.tolist() == [[0, -np.inf, -1, -2]]


@pytest.mark.parametrize(
    ("text", "convention", "message"),
    [
        (",a,b1,b2/a,1.4,-1,2", None, "every slope"),
        (",a,b,g,u/a,1,-1,0.2,1", None, "no guessing"),
        (",xsi/a_Cat1,0/a_Cat2,1/rater,2", None, "do not all fit"),
        (",Location,Threshold 1/a,1,1/b,2,2/Total,3,3", None, "sums up"),
        (",a1,d1,d2/a,1,1,-1", None, "Name its convention"),  # the graded model
        (",a1,a2,d,g,u/a,1,1,0,0,1", None, "header|convention|slope"),
        (",item,alpha,beta/1,a,1.2,0", None, "every slope"),
        (",item,N,M,xsi.item,AXsi_.Cat1,B.Cat1.Dim1,B.Cat1.Dim2/a,a,9,1,0,0,1,1", None, "slope"),
        (",C1,C2/a,-1,1/b,-2,2", None, "relative=TRUE"),
        (",C1,C2/a,-1,1/b,0,2", None, "do not average 0"),
        (",Location,Threshold 1,Threshold 2/a,0.5,-1.5,1.5", None, "'relative'"),
        (",C1,C2/a,-1,2/b,-1,NA", None, "binary items"),
        (",x/a,-1/b,1", None, "Name its convention"),
        (",x/a.c2,-1/b.c1,1", None, "do not all fit"),  # eRm's etapar
        (",x/a-C2,-1/b-C1,1", "thresholds", "gap"),
        (",x/a-C1,-1/b-C1,1", "cumulative", "leaves out"),
        (",x/beta a.c1,1/beta a.c1,2", None, "more than once"),
        (",x/beta a.c1,NA/beta b.c1,1", None, "two categories"),
        (",x/beta a.c1,1", "thresholds", "not 'thresholds'"),
        (",Cat1,Cat2/a,-1,2", "thresholds", "not 'thresholds'"),
        ("item,threshold_1/a,1", "betas", "header says"),
        ("The item model: item+rater+step/", None, "The model is"),
        (";ENTRY MEASURE ST COUNT SCORE MODLSE NAME/1 .5 1 100 170 .1 a", None, "ISFILE"),
    ],
)
def test_files_that_could_mislead_are_refused(tmp_path, text, convention, message):
    with pytest.raises(gb.InputError, match=message):
        read(tmp_path, text.replace("/", "\n"), convention)
