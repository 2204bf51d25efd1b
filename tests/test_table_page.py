"""The page for a test manual, in a browser."""

import pytest

import gainbook as gb


@pytest.mark.parametrize(
    ("pre", "post", "verdict"),
    [
        (20, 4, "improved"),
        (3, 21, "worsened"),
        (9, 9, "no detectable change"),
        (0, 0, "no information"),
    ],
)
def test_the_look_up(visit, reports, pre, post, verdict):
    page, row = (
        visit(reports / "table.html"),
        gb.change_test(pre, post, gb.read_bank(reports / "bank.csv")).iloc[0],
    )
    page.fill("[name=pre]", str(pre))
    page.fill("[name=post]", str(post))
    assert page.inner_text("#verdict") == verdict
    assert (f"{row.low:.2f} to {row.high:.2f}" in page.inner_text("#detail")) == (pre > 0)
    page.fill("[name=post]", "28")
    assert page.inner_text("#verdict") == "" and "cannot give" in page.inner_text("#detail")
