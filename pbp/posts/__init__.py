"""Writing posts, and showing each reader what they may see of them."""
