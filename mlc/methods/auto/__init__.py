"""The default method, one file a step.

1. `sources` makes the layers and views comparable and fuses them; `columns` reads a view, and
   `overlap` discounts layers that repeat one another.
2. `blockmodel` gives the evidence for a partition and refines it, from the likelihoods in
   `layer_model` and `view_models`.
3. `search` proposes partitions, by `multilevel` local moving and from `embeddings`, within a
   `budget`. The `pool` refines and keeps them.
4. `selection` chooses one.
5. `finishing` undoes cuts through a `continuum`, and gets confidence from `propagation`.
6. `summary` says what was found, `prediction` places new nodes, and `method` runs it all.

The numbers that are chosen, and not derived, are in `constants`.
"""

from mlc.methods.auto.method import auto

__all__ = ["auto"]
