"""The data sets by name."""

import inspect
from collections.abc import Callable
from functools import partial

from mlc.base.errors import InputError, check_choice
from mlc.datasets import citations, dblp, leaves, networks, stand_ins
from mlc.datasets.mfeat import mfeat
from mlc.datasets.paper_layers import paper_layers
from mlc.types import Multilayer, Star

LOADERS: dict[str, Callable[..., Multilayer | Star]] = {
    "mfeat": mfeat,
    "leaves100": leaves.leaves100,
    "leaves100_uci": leaves.leaves100_uci,
    "cora": partial(citations.citations, "cora"),
    "citeseer": partial(citations.citations, "citeseer"),
    "twitter_football": partial(networks.twitter, "twitter_football"),
    "twitter_olympics": partial(networks.twitter, "twitter_olympics"),
    "twitter_politicsuk": partial(networks.twitter, "twitter_politicsuk"),
    "mpd": networks.mpd,
    "lazega": networks.lazega,
    "celegans": networks.celegans,
    "aucs": networks.aucs,
    "highschool_contacts": networks.highschool_contacts,
    "dblp_four_area": dblp.dblp_four_area,
    "cora_authors": citations.cora_authors,
    "imdb5000": stand_ins.imdb5000,
    "yelp_reviews": stand_ins.yelp_reviews,
}
NAMES = list(LOADERS)
#: The subspace paper takes a weight for a length, and these sets' weights are counts, which would
#: put close ties far apart. So in its setting every edge has weight 1.
SUBSPACE_SETS = [
    "twitter_football", "twitter_olympics", "twitter_politicsuk", "mpd", "lazega", "celegans",
    "cora", "citeseer",
]  # fmt: skip


def load(
    name: str, *, preset: str | None = None, progress: bool = True, centre: str | None = None
) -> Multilayer | Star:
    """The set of that name, one of `NAMES`, with its true classes as `labels`.

    "mfeat" ships with mlc. Any other is sought in the folder that MLC_DATA names, then among
    earlier downloads, and then downloaded: from its pinned address or, if MLC_MIRROR is set, from
    MLC_MIRROR/name/file. Failing that it raises `Unavailable`. `progress` shows a bar during a
    download, and `centre` is "author" (the default) or "paper" for "dblp_four_area".

    `preset="paper"` prepares the set as its paper says, where that differs from our way.

    >>> load("mfeat")
    Multilayer(2000 nodes, 6 layers, 649 features)
    """
    check_choice("name", name, NAMES)
    check_choice("preset", preset, ["paper", None])
    takes = inspect.signature(LOADERS[name]).parameters
    if centre is not None and "centre" not in takes:
        raise InputError(f"Only dblp_four_area has a choice of centre; leave it out for {name}.")
    build = paper_layers if preset else Multilayer.from_views  # for the sets that come as views
    given = {"build": build, "preset": preset, "progress": progress, "centre": centre}
    data = LOADERS[name](**{k: v for k, v in given.items() if k in takes and v is not None})
    if preset and name in SUBSPACE_SETS and isinstance(data, Multilayer):
        data.layers = [W.sign() for W in data.layers]
    return data
