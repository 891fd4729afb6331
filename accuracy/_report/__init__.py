"""Runs as people read them: the terminal, tables, plots and pages."""
