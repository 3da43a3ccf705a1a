"""Derivations and fits as Markdown, LaTeX, terminal text and plots."""
