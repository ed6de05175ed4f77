"""Background work: what drains the outbox and fires deadlines belongs here."""
