"""The numbers in the method that are chosen and not derived. Chapter 13 halves and doubles each.

The search's limits are in `budget`. Step counts, grids and sample sizes stand beside their loops.
"""

# The choice of a partition.
#: A statistic is put down to chance up to so many standard errors.
BY_CHANCE = 3.0
#: Gains are trusted to within this share: the model fits if the layers vary no more than this
#: beyond what it predicts, and another reading of the weights must gain this much more.
TOLERANCE = 0.2
#: Where the model misfits, a source gives half its support when it gains this many times the cost.
HALF_SUPPORT = 4.0

# The likelihoods.
#: Nats for a fitted mean: the 1 that it loses on held-out rows, and some for the search.
CHARGE = 1.5
#: Of a covariance towards a sphere, when it places nodes: thin directions are the least reliable.
SHRINKAGE = 0.3
#: The least variance within clusters, as a share of the mean variance; it bounds a view's gain.
LEAST_NOISE = 0.005
#: The least variance of a yes/no layer, or its few missing edges would be fitted one by one.
LEAST_VARIANCE = 0.1

# Reading the data.
#: Of each row of a view. A node with fewer edges than this is also too weak to lead an eigenvector.
NEIGHBOURS = 10
#: The principal directions kept of a view; one with more columns than this is wide.
DIRECTIONS = 64
#: Nats a value; a column that gains less from being bent is left as it is.
WORTH_BENDING = 0.1
#: If bending changes more than this share of a view's variance, its neighbours are sought anew.
RESHAPED = 0.1
#: A component is small below this share of a cluster cut from the largest.
SMALL = 0.25
