import re

import numpy as np
import pytest

import mlc

NAMES = ["<b>", "$x$", r"\(y\)"]
W = np.ones((3, 3))


@pytest.mark.parametrize(
    "shown",
    [
        mlc.Multilayer(dict.fromkeys(NAMES, W)),
        mlc.Star(dict.fromkeys(NAMES, W)),
        mlc.Clustering(np.arange(3), nodes=mlc.Multilayer([W], nodes=NAMES).nodes),
    ],
)
def test_users_text_stays_text(shown):
    html = shown._repr_html_()
    assert "<b>" not in html and "$x$" not in html and r"\(" not in html
    assert all(name in re.sub("<.*?>", "", html) for name in ["&lt;b&gt;", *NAMES[1:]])


def test_tables_stay_short():
    assert mlc.Clustering(np.arange(500))._repr_html_().count("<tr") < 20
    assert len(mlc.Multilayer([W] * 100)._repr_html_()) < 4000
