"""Finding rolls, and all that lets a reader check them."""
