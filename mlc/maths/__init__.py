"""Laplacians and operators, matrix means, the eigensolver, rounding and scores."""
