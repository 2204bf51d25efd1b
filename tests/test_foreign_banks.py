"""Other programs' parameter files give the right thresholds, or are refused."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import gainbook as gb
from gainbook.files.conventions import CONVENTIONS

EXPORTS = Path(__file__).parent / "exports"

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
    "erm_betapar": "betas",
    "tam_xsi": "thresholds",
    "tam_pcm2_xsi": "relative",
    "mirt_items_irtpars_true": "thresholds",
    "mirt_coef_irtpars_true": "thresholds",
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
    path = shared / "formats" / name
    convention = "thresholds" if "ifile" in name else None
    if convention:
        with pytest.raises(gb.InputError, match=r"ISFILE.*`convention='thresholds'`"):
            gb.read_bank(path)
    bank = gb.read_bank(path, convention=convention)
    assert len(bank) == items
    np.testing.assert_allclose(bank[item].thresholds.iloc[0], thresholds, atol=1e-9)


def read(tmp_path, text, convention=None):
    (tmp_path / "bank.csv").write_text(text)
    return gb.read_bank(tmp_path / "bank.csv", convention=convention)


@pytest.mark.parametrize("scale", [-1, 0.59, 4.55, 10])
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
        read(tmp_path, "\n".join([title, header, *rows]), "thresholds")


@pytest.mark.parametrize(
    ("text", "convention"),
    [
        (",Location,Threshold 1,Threshold 2/a,0.5,-1,2/b-c,-1,-1,NA", None),
        ("item,location,threshold_1,threshold_2/a,0.5,-1.5,1.5/b-c,-1,0,", "relative"),
        (",x/beta a.c1,1/beta a.c2,-1/beta b-c.c1,1", "betas"),
        (",x/thresh beta a.c1,-1/thresh beta a.c2,2/thresh beta b-c.c1,-1", None),
        (",x/beta a.c1,-1/beta a.c2,1/beta b-c.c1,-1", "cumulative"),
        (",xsi,se.xsi/a_Cat1,-1,0/a_Cat2,2,0/b-c_Cat1,-1,0", "thresholds"),
        (",item,alpha,beta,tau.Cat1,tau.Cat2/1,a,1,0.5,-1.5,1.5/2,b-c,1,-1,NA,NA", None),
        (
            ",item,N,M,xsi.item,AXsi_.Cat1,AXsi_.Cat2,B.Cat1.Dim1,B.Cat2.Dim1"
            "/a,a,9,1,0.5,-1,1,1,2/b-c,b-c,9,1,-1,-1,NA,1,0",
            None,
        ),
        (",a,b1,b2,b,g,u/a,1,-1,2,NA,NA,NA/b-c,1,NA,NA,-1,0,1", "thresholds"),
        (
            ",a1,ak0,ak1,ak2,d0,d1,d2,d,g,u/a,1,0,1,2,0,1,-1,NA,NA,NA"
            "/b-c,1,NA,NA,NA,NA,NA,NA,1,0,1",
            None,
        ),
        ("Wave 1,,,/b2,note,b1,a,/2,x,-1,1,a/,y,-1,1,b-c/From the manual", "thresholds"),
        ("item;step 1;step 2/a;-1,0;2,0/b-c;-1,0;", "thresholds"),
    ],
)
def test_items_with_unequal_numbers_of_categories(tmp_path, text, convention):
    expected = gb.ItemBank.from_thresholds({"a": [-1, 2], "b-c": [-1]})
    assert read(tmp_path, text.replace("/", "\n"), convention) == expected


def test_rating_scale_steps_and_skipped_scores(tmp_path):
    shared_steps = read(tmp_path, ",a1,b1,b2,c\na,1,-1,2,0\nb,1,-1,2,-0.5")
    assert shared_steps == gb.ItemBank.from_thresholds({"a": [-1, 2], "b": [-0.5, 2.5]})
    skipped = read(tmp_path, ",item_id,item_score,beta\n1,a,2,0.5\n2,a,3,1\n")
    assert skipped.betas.tolist() == [[0, -np.inf, -1, -2]]


@pytest.mark.parametrize(
    ("text", "convention", "message"),
    [
        (",a,b1,b2/a,1.4,-1,2", None, "every slope"),
        (",a,b,g,u/a,1,-1,0.2,1", None, "no guessing"),
        (",xsi/a_Cat1,0/a_Cat2,1/rater,2", None, r"Save m\$item"),
        (",xsi,se.xsi/a,0.5,0/b-c,-1,0/a_step1,-1.5,0", "relative", "whether b-c are items"),
        (",Location,Threshold 1/a,1,1/b,2,2/Total,3,3", None, "sums up"),
        (",a1,d1,d2/a,1,1,-1", "betas", "graded"),
        (",a1,a2,d,g,u/a,1,1,0,0,1", None, "header|convention|slope"),
        (",item,alpha,beta/1,a,1.2,0", None, "every slope"),
        (",item,N,M,xsi.item,AXsi_.Cat1,B.Cat1.Dim1,B.Cat1.Dim2/a,a,9,1,0,0,1,1", None, "slope"),
        (",C1,C2/a,-1,1/b,-2,2", None, "relative=TRUE"),
        (",C1,C2/a,-1,1/b,0,2", None, "do not average 0"),
        (",Location,Threshold 1,Threshold 2/a,0.5,-1.5,1.5", None, "'relative'"),
        (",C1,C2/a,-1,2/b,-1,NA", None, "binary items"),
        (",C1,C2/a,-1,2/b,-1,NA", "thresholds", "binary items"),
        (",x/a-C1,0/b-C1,1", "cumulative", "leaves out"),
        ("item,b1,b1 (SE)/a,-1,0.1", "thresholds", "More than one column"),
        ("item,b,difficulty/a,-1,1", "thresholds", "Keep one"),
        (",item_id,item_score,beta/1,a,1.5,0", None, "whole score"),
        (",item_id,item_score,beta/1,a,1,0/2,a,2,NA", None, "and a beta"),
        (",Location,Threshold 1/a,1,high", None, "Row 2, threshold 1: 'high'"),
        (",x/a,-1/b,1", None, "Name its convention"),
        (",x/a.c2,-1/b.c1,1", None, "do not all fit"),  # eRm's etapar
        (",x/a-C2,-1/b-C1,1", "thresholds", "gap"),
        (",x/a-C1,-1/b-C1,1", "cumulative", "leaves out"),
        (",x/beta a.c1,1/beta a.c1,2", None, "more than once"),
        (",x/beta a.c1,NA/beta b.c1,1", "betas", "'beta a.c1' has no number"),
        (",x/beta a.c1,1/beta a.c2,", "betas", "'beta a.c2' has no number"),
        (",C1,C2/a,NA,NA/b,-1,1", "thresholds", "two categories"),
        (",x/a-C2,1/b-C1,1/b-C2,1/Total,3", "cumulative", "see 'Total'"),
        (",x/beta a.c1,1/beta a.c2,2", "thresholds", "not 'thresholds'"),
        (",Cat1,Cat2/a,-1,2", "thresholds", "not 'thresholds'"),
        ("item,threshold_1/a,1", "betas", "header says"),
        ("The item model: item+rater+step/", None, "The model is"),
        (";ENTRY MEASURE ST COUNT SCORE MODLSE NAME/1 .5 1 100 170 .1 a", None, "ISFILE"),
    ],
)
def test_files_that_could_mislead_are_refused(tmp_path, text, convention, message):
    with pytest.raises(gb.InputError, match=message):
        read(tmp_path, text.replace("/", "\n"), convention)


def from_curves(package, fit):
    """The thresholds that a package's own category probabilities at theta = 0 imply."""
    curves = pd.read_csv(EXPORTS / f"curves_{package}.csv").query("fit == @fit")
    chances = curves.pivot(index="item", columns="category", values="p")
    return -np.log(chances).diff(axis=1).iloc[:, 1:]


def centred(thresholds):
    return thresholds - np.nanmean(thresholds)


def assert_always_refused(path, message):
    for convention in [None, *CONVENTIONS]:
        with pytest.raises(gb.InputError, match=message):
            gb.read_bank(path, convention=convention)


# Each export of simulated answers, and the convention that it must be confirmed with.
SOUND = {
    "erm_binary_betapar": "betas",
    "erm_binary_minus_betapar": "thresholds",
    "erm_mixed_betapar": "betas",
    "erm_mixed_minus_betapar": "cumulative",
    "erm_mixed_threshtable": None,
    "erm_mixed_threshtable_list": None,
    "erm_mixed_threshpar": None,
    "psychotools_equal_threshpar": "thresholds",
    "psychotools_equal_threshpar_matrix": None,
    "psychotools_equal_threshpar_cumulative": "cumulative",
    "tam_binary_item_irt": None,
    "tam_pcm_item": None,
    "tam_pcm_item_irt": None,
    "tam_pcm_xsi": "thresholds",
    "tam_pcm_thurstonian": "thurstonian",
    "tam_pcm2_xsi": "relative",
    "tam_rsm_item": None,
    "tam_constrained_item": None,
    "tam_unused_item": None,
    "mirt_binary_intercepts": None,
    "mirt_binary_irt": None,
    "mirt_pcm_intercepts": None,
    "mirt_pcm_whole": None,
    "mirt_pcm_irt": "thresholds",
    "mirt_rsm_intercepts": None,
}


@pytest.mark.parametrize(("name", "convention"), SOUND.items())
def test_an_export_gives_its_packages_own_curves(name, convention):
    path = EXPORTS / f"{name}.csv"
    if convention:
        with pytest.raises(gb.InputError, match=f"`convention='{convention}'`"):
            gb.read_bank(path)
    found = gb.read_bank(path, convention=convention).thresholds
    expected = from_curves(*name.split("_")[:2])
    assert found.index.tolist() == expected.index.tolist()
    # TAM's curves differ from its own exports by about its last iteration's step.
    np.testing.assert_allclose(found, expected, atol=2e-3 if name.startswith("tam") else 1e-9)


@pytest.mark.parametrize(
    ("name", "package", "fit", "items"),
    [
        ("psychotools_equal_coef", "psychotools", "equal", ["a", "b", "c", "d"]),
        ("psychotools_mixed_coef", "erm", "mixed", ["a", "b", "c", "d", "e"]),
        ("psychotools_binary_first_coef", "erm", "mixed", ["a", "(first item)", "c", "d", "e"]),
    ],
)
def test_psychotools_coef_gets_its_fixed_parameter_back(name, package, fit, items):
    found = gb.read_bank(EXPORTS / f"{name}.csv", convention="cumulative").thresholds
    assert found.iat[0, 0] == 0
    expected = centred(from_curves(package, fit))
    np.testing.assert_allclose(centred(found).loc[items], expected, atol=2e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("misread/tam_rsm_xsi_unequal_items", r"Save m\$item"),
        ("tam_rsm_xsi", r"Save m\$item"),
        ("misread/tam_xsi_with_facet", r"Save m\$item"),
        ("tam_facet_xsi", r"Save m\$item"),
        ("misread/tam_xsi_constraint_items", r"Save m\$item"),
        ("tam_constrained_xsi", r"Save m\$item"),
        ("misread/psychotools_threshpar_unused_category", r"unused category.*m\$item"),
        ("psychotools_mixed_threshpar_matrix", r"Save coef\(m\)"),
        ("psychotools_equal_threshpar_relative", "locations are lost"),
        ("erm_mixed_etapar", "do not all fit"),
        ("tam_slopes_item", "every slope"),
        ("tam_slopes_item_irt", "every slope"),
        ("tam_dimensions_item", "one dimension"),
        ("mirt_slopes_intercepts", "every slope"),
        ("mirt_slopes_irt", "every slope"),
        ("mirt_graded_intercepts", "graded"),
        ("mirt_graded_mixed_intercepts", "graded"),
    ],
)
def test_no_convention_makes_up_for_what_an_export_lacks(name, message):
    assert_always_refused(EXPORTS / f"{name}.csv", message)


@pytest.mark.parametrize(
    "name", ["misread/psychotools_threshpar_mixed", "psychotools_unused_threshpar"]
)
def test_threshpar_of_unequal_items_is_refused_as_a_vector_too(name):
    path = EXPORTS / f"{name}.csv"
    assert_always_refused(path, "psychotools")
    for convention in ["thresholds", "cumulative"]:
        with pytest.raises(gb.InputError, match=r"Save coef\(m\)"):
            gb.read_bank(path, convention=convention)


@pytest.mark.parametrize(
    ("name", "convention", "message"),
    [
        ("tam_slopes_xsi", None, r"slopes.*m\$item"),
        ("mirt_graded_irt", None, "graded model.*without IRTpars"),
        ("mirt_graded_irt", "thurstonian", "not 'thurstonian'"),
        ("mirt_graded_rsm_intercepts", None, "graded rating scale"),
        ("erm_mixed_minus_betapar", None, r"threshtable"),
        ("erm_mixed_minus_betapar", "thresholds", "not 'thresholds'"),
        ("psychotools_equal_threshpar_median", None, "do not average 0"),
        ("psychotools_equal_threshpar_median", "thurstonian", "not 'thurstonian'"),
        ("psychotools_equal_threshpar_matrix", "cumulative", "not 'cumulative'"),
        ("psychotools_equal_threshpar", "cumulative", r"not coef\(m\)"),
    ],
)
def test_an_export_that_may_be_something_else_is_not_guessed_at(name, convention, message):
    with pytest.raises(gb.InputError, match=message):
        gb.read_bank(EXPORTS / f"{name}.csv", convention=convention)


def misread(name, convention=None):
    return gb.read_bank(EXPORTS / "misread" / f"{name}.csv", convention=convention)


def test_one_fit_in_two_orders_gives_one_bank():
    binary_first = misread("psychotools_coef_binary_first", "cumulative")
    mixed = misread("psychotools_coef_mixed", "cumulative")
    assert binary_first.items == ("(first item)", "b", "c", "d", "e")
    assert binary_first.max_score == mixed.max_score == 9
    np.testing.assert_allclose(
        centred(binary_first.thresholds), centred(mixed.thresholds).sort_index(), atol=1e-5
    )


def test_a_rating_scale_of_unequal_items_keeps_their_lengths():
    bank = misread("tam_rsm_item_unequal_items")
    assert bank.thresholds.count(axis=1).tolist() == [1, 3, 2, 1, 2]
    xsi = pd.read_csv(EXPORTS / "misread" / "tam_rsm_xsi_unequal_items.csv", index_col=0)["xsi"]
    np.testing.assert_allclose(bank.thresholds[1], xsi[list(bank.items)] + xsi["Cat1"])


@pytest.mark.parametrize("convention", ["thresholds", "cumulative"])
def test_minus_betapar_is_read_as_difficulties(convention):
    with pytest.raises(gb.InputError, match=r"-m\$betapar"):
        misread("erm_minus_betapar")
    found = misread("erm_minus_betapar", convention).thresholds[1]
    np.testing.assert_allclose(found, [-1.4968, -0.2958, -0.1064, 0.5425, 1.3564], atol=1e-4)


def test_c_is_a_location_in_mirts_rating_scale():
    found = misread("mirt_rsm").thresholds
    np.testing.assert_allclose(found.loc["a"], [-1.6878, -0.8147, 0.3139], atol=1e-4)
    np.testing.assert_allclose(found.loc["d"] - found.loc["a"], 1.5578, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("conquest_two_dimensions.shw", "2 dimensions.*show file"),
        ("conquest_three_dimensions.shw", "3 dimensions.*show file"),
        ("winsteps_uscale_minus_1.txt", "rise with the share.*ISFILE"),
    ],
)
def test_listings_of_another_model_or_unit(shared, name, message):
    assert_always_refused(shared / "formats" / "misread" / name, message)


# The listings below are invented, in the layouts of the real ones.
SHOW_FILE = """Dimension 2 of the survey
The item model: item + item*step
TERM 1: item
 1   sleep        0.500   0.061    1.00 ( 0.88, 1.12)
 2   low mood    -0.500*  0.094    1.13 ( 0.88, 1.12)
An asterisk marks a constraint
TERM 2: item*step
 1   sleep     0                       1.05 ( 0.88, 1.12)
 1   sleep     1     -1.500   0.039    0.97 ( 0.88, 1.12)
 1   sleep     2      1.500*           0.97 ( 0.88, 1.12)
An asterisk marks a constraint
"""


def test_a_show_file_must_show_one_dimension(tmp_path):
    expected = gb.ItemBank.from_thresholds({"sleep": [-1, 2], "low mood": [-0.5]})
    assert read(tmp_path, SHOW_FILE + "Variance   0.526  ( 0.057)") == expected
    with pytest.raises(gb.InputError, match="whole show file"):
        read(tmp_path, SHOW_FILE)
    assert read(tmp_path, SHOW_FILE, "relative") == expected
    assert read(tmp_path, SHOW_FILE.replace(" ", "\N{NO-BREAK SPACE}"), "relative") == expected
    named = "Dimension   reading   maths\nVariance   0.526  ( 0.057)   1.210  ( 0.090)"
    (tmp_path / "two.shw").write_text(SHOW_FILE + named)
    assert_always_refused(tmp_path / "two.shw", "2 dimensions")


def ifile(scale, origin=0):
    """Three items, with the counts and errors of 400 people at a level of 0."""
    lines = [";ENTRY MEASURE STATUS COUNT SCORE ERROR NAME"]
    for entry, difficulty in enumerate([-1, 0.25, 1.5], 1):
        share = 1 / (1 + np.exp(difficulty))
        error = abs(scale) / np.sqrt(400 * share * (1 - share))
        measure = origin + scale * difficulty
        lines.append(f" {entry} {measure:.2f} 1 400 {400 * share:.0f} {error:.2f} item {entry}")
    return "\n".join([*lines, "; 4 9.00 0 400 0 1.83 nobody passed"])


def test_an_ifile_is_read_only_when_confirmed_and_plausible(tmp_path):
    expected = gb.ItemBank.from_thresholds({"item 1": [-1], "item 2": [0.25], "item 3": [1.5]})
    assert read(tmp_path, ifile(1), "thresholds") == expected
    with pytest.raises(gb.InputError, match=r"rescaled.*ISFILE"):
        read(tmp_path, ifile(1.5))
    for text in [ifile(-1.2, origin=3), ifile(10), ifile(1, origin=50)]:
        with pytest.raises(gb.InputError, match="cannot be logits"):
            read(tmp_path, text, "thresholds")


def isfile(items, scale):
    """Each item's thresholds, and the level at which it expects a quarter of a point."""

    def excess(level, thresholds):
        scores = np.arange(len(thresholds) + 1)
        return (
            np.average(scores, weights=np.exp(scores * level - np.cumsum([0, *thresholds]))) - 0.25
        )

    lines = [";ENTRY STAT MAX CAT BOT+.25" + " CAT STRU MEASURE" * 2]
    for entry, thresholds in enumerate(items, 1):
        quarter = brentq(excess, -10, 10, args=(thresholds,))
        steps = [f"{k} {k} {scale * x:.2f}" for k, x in enumerate(thresholds, 1)]
        steps += ["0 0 .00"] * (2 - len(steps))
        lines.append(f" {entry} 1 {len(thresholds)} 0 {scale * quarter:.2f} {' '.join(steps)}")
    return "\n".join(lines)


def test_an_isfile_shows_its_unit(tmp_path):
    items = [[-1, 2], [0.5], [0.25, -0.5]]
    assert read(tmp_path, isfile(items, 1)) == gb.ItemBank.from_thresholds(
        dict(enumerate(items, 1))
    )
    for scale in [-1, 1.2]:
        with pytest.raises(gb.InputError, match="cannot be logits"):
            read(tmp_path, isfile(items, scale), "thresholds")
