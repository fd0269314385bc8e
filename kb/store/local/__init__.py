"""What stays on this machine, in .git/kb: the database, the settings and a few plain files."""
