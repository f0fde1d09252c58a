"""What every level may use: errors, safe file writing, and graphs built from points."""
