"""One tokeniser, one sentence splitter and one comparison. Standard library only, because hooks load it."""
