"""A dataset in, a fitted model out; and that model's answers."""
