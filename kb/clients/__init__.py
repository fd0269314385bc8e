"""One folder for each agent client, and what those folders share."""
