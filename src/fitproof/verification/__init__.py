"""The exact reference solution, and the checks of steps, claims and functions."""
