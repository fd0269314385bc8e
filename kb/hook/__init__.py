"""What runs when a session starts, on every prompt and at a turn's end. It loads only the standard library."""
