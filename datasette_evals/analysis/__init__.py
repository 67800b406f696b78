"""Baselines, comparison, statistics, the gate and search. Knows no HTML and no click."""
