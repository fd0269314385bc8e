"""The search index: written from the work tree, and read by search and recall."""
