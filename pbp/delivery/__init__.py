"""Background work: follows up posts, keeps deadlines, and drains the outbox through its channels."""
