"""The rivals that the papers compare with, one a file."""
