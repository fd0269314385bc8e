"""Runs: the turns of agents, redacted and stored."""
