"""What the clients' log readers share."""
