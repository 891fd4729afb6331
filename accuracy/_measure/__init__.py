"""Input sets, scoring, and running both in blocks."""
