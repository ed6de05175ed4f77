"""One module for each way of reaching somebody outside the app."""
