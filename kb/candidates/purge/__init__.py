"""Removes a sensitive text for good."""
