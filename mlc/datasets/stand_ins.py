"""Stand-ins for the OrthoNet paper's IMDB and Yelp extracts: its recipes on public records."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.preprocessing import MultiLabelBinarizer

from mlc.base.arrays import Sparse
from mlc.datasets.store import Unavailable, fetch
from mlc.types import Multilayer

NOTE = "a stand-in: the paper's recipe on other records, so scores are not comparable with its own"


def imdb5000(progress: bool) -> Multilayer:
    """550 American films by the busiest directors, in five bands of budget.

    The records name no writers and no awards: plot keywords and votes take their places.
    """
    films = pd.read_csv(fetch("imdb5000", progress)["movie_metadata.csv"])
    films = films[films["country"] == "USA"].drop_duplicates("movie_imdb_link")  # budgets in $
    films = films.dropna(subset=["budget", "gross", "director_name", "plot_keywords"])
    by_director = films.groupby("director_name")["gross"]
    films = films.assign(made=by_director.transform("size"), mean=by_director.transform("mean"))
    films = films.sort_values(["made", "director_name"], ascending=False).head(550).sort_index()
    actors = films[["actor_1_name", "actor_2_name", "actor_3_name"]]
    layers = {
        "actor": _shared([row.dropna() for _, row in actors.iterrows()]),
        "director": _shared([[name] for name in films["director_name"]]),
        "keyword": _shared(list(films["plot_keywords"].str.split("|"))),
    }
    features = np.log10(films[["gross", "num_voted_users", "mean"]])
    bands = np.digitize(films["budget"], [0.1e6, 10e6, 40e6, 100e6])
    return Multilayer(layers, features, labels=bands, notes=[NOTE])


def yelp_reviews(progress: bool, build: Callable[..., Multilayer]) -> Multilayer:
    """The first 1,600 reviews, of 1–2, 3 or 4–5 stars: 20-NN layers of sentiment and of votes."""
    try:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
    except ImportError:
        raise Unavailable(
            "yelp_reviews scores its texts with vaderSentiment; pip install vaderSentiment."
        ) from None
    reviews = pd.read_csv(fetch("yelp_reviews", progress)["yelp.csv.zip"], nrows=1600)
    score = SentimentIntensityAnalyzer().polarity_scores
    views = {
        "sentiment": [[score(text)["compound"]] for text in reviews["text"]],
        "votes": reviews[["cool", "useful", "funny"]],
    }
    stars = np.digitize(reviews["stars"], [3, 4])
    return build(views, 20, labels=stars, notes=[NOTE])


def _shared(members: list[list[str]]) -> Sparse:
    """How many members each pair of rows has in common."""
    B = sp.csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(members))
    above = sp.triu(B @ B.T, 1)
    return above + above.T
