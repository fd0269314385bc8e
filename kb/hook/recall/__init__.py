"""Chooses the notes that an agent is given, and writes them out."""
