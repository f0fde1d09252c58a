"""The default method, one file a step.

1. `columns` reads a view, and `features` joins the views. `sources` makes them and the layers
   comparable, in one `stack` and one fused graph; `overlap` discounts layers that repeat others.
2. `blockmodel` gives the evidence for a partition and refines it, from the likelihoods in
   `layer_model` and `view_models`.
3. `search` proposes partitions, by `multilevel` local moving, from `embeddings` and by `kmeans`.
   The `pool` keeps them, and refines the promising ones.
4. `selection` chooses one.
5. `finishing` joins clusters of points that no `valleys` part, and finds each node's `confidence`,
   by `propagation` where the model fits.
6. `summary` says what was found, `prediction` places new nodes, and `method` runs it all.

The numbers that are chosen, and not derived, are in `constants`, and the compiled code in `loops`.
"""

from mlc.methods.auto.layer_model import variance
from mlc.methods.auto.method import auto
from mlc.methods.auto.multilevel import move_nodes
from mlc.methods.auto.partitions import contracted

__all__ = ["auto", "contracted", "move_nodes", "variance"]
