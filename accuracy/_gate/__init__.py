"""Deciding whether runs are good enough: baselines, budgets, standards, and their history."""
