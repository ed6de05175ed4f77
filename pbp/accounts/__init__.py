"""People's accounts: signing up, signing in, passwords and tokens."""
