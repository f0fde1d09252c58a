"""Laplacians and operators, matrix means, the eigensolver, modularity, rounding and scores."""
