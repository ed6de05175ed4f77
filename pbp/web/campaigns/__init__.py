"""Pages for a campaign, its rule options, its chapters and its scenes' settings."""
