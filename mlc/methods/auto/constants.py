"""The numbers in the method that are chosen and not derived. Chapter 13 halves and doubles each.

Limits on work, such as step counts and sample sizes, stand beside their loops.
"""

# The choice of a partition.
#: A statistic is put down to chance up to so many standard errors.
BY_CHANCE = 3.0
#: The model fits if the layers vary no more than this share beyond what it predicts.
TOLERANCE = 0.2
#: Where the model misfits, a source gives half its support when it gains this many times the cost.
HALF_SUPPORT = 8.0
#: A partition costs or leaks far less than another below this share of the other's.
FAR_LESS = 0.7
#: With K, no partition is chosen that leaks so many times what another does.
LEAKY = 3.0
#: Scores within this share nearly tie. Twice as far below the best, the odds to win are 1/e.
NEAR_TIE = 0.05
#: Without K, scores within this share over √N tie: the spread of N nodes' shares is at most ½.
SCORE_ERROR = 0.5
#: A gain below this share of what it could be is as good as none.
NEGLIGIBLE = 0.1
#: A node's rank in confidence is divided by 1 + this × its remoteness, which is 1 on average.
FRINGE = 0.25

# Valleys between clusters of points.
#: A valley's floor has less than this share of the points on its bank.
DIP = 0.7
#: In standard errors, the mean depth of the dips along one cloud or curve; chance gives about 1.
SLIGHT_VALLEY = 1.8

# The likelihoods.
#: Nats for a fitted mean: the 1 that it loses on held-out rows, and some for the search.
CHARGE = 1.5
#: Of a covariance towards a sphere, when it places nodes: thin directions are the least reliable.
SHRINKAGE = 0.3
#: Words from the overall distribution that are mixed into a cluster's, for each of its own.
BACKGROUND = 0.3
#: The least variance within clusters, as a share of the mean variance; it bounds a view's gain.
LEAST_NOISE = 0.005
#: The least variance of a yes/no layer, or its few missing edges would be fitted one by one.
LEAST_VARIANCE = 0.1

# Reading the data.
#: Of each row of a view. A node with fewer edges than this is also too weak to lead an eigenvector.
NEIGHBOURS = 10
#: The principal directions kept of a view.
DIRECTIONS = 64
#: Nats a value; a column that gains less from a transform is left as it is.
WORTH_TRANSFORMING = 0.1
#: If transforms change more than this share of a view's variance, its neighbours are sought anew.
RESHAPED = 0.1
#: So many values far out are a group; fewer are wild values, and are clipped.
RARE_GROUP = 4
#: A component is small below this share of a cluster cut from the largest.
SMALL = 0.25
