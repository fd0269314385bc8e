"""What the clients that can review runs share."""
