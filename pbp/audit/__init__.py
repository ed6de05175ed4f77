"""The roll audit: finding rolls, and everything that lets a reader check them."""
