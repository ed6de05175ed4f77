"""Pictures and portraits."""
