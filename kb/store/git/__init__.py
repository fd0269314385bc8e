"""The Git side: objects, history, branches with their checkout, merges and hooks."""
