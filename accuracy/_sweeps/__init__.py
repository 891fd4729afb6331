"""From what a user asks for to a finished run: single sweeps, suites, probes."""
