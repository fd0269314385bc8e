"""What the clients' installers share."""
