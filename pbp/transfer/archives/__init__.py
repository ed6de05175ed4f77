"""Reading pbp's own archives, trusting nothing in them."""
