"""The report on change, in a browser."""

import numpy as np
import pandas as pd

import gainbook as gb


def test_paging_and_finding_people(visit, reports):
    people = visit(reports / "change.html").locator(".people").last
    verdicts = pd.read_csv(reports / "verdicts.csv").query("post == 2").set_index("id")
    people.get_by_text("Next").click()
    assert people.locator(".status").inner_text() == "Showing 501 to 700 of 700."
    people.locator("select").select_option("0")
    assert people.locator("tbody tr").count() == (verdicts.verdict == "improved").sum()
    people.locator("select").select_option("")
    people.locator("input").fill("<b>x")
    cells, row = people.locator("tbody tr > *").all_text_contents(), verdicts.loc["<b>x</b>"]
    assert cells[0] == "<b>x</b>" and row.verdict in cells[1] and cells[6] == f"{row.low:.2f}"


def test_each_wave_is_reported_with_its_own_reference(reports):
    answers = gb.read_answers(reports / "answers.xlsx", person="id", time="time", items="*")
    waves = gb.assess_waves(answers, arms=np.arange(700) % 2, control=0, reference="control")
    page = gb.change_report(waves).html
    for (first, later), result in waves.comparisons.items():
        shift, sd = result.reference.shift, result.reference.sd
        assert (
            f"mean {shift:.2f} and standard deviation {sd:.2f} logits from {first} to {later}"
            in page
        )
