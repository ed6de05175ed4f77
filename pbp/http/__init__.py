"""What the pages and the API share: who is asking, from where, how often, and how a failure is put to them."""
