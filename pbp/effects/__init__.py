"""What any write can leave behind, in its own transaction: a log line, a desk item, a notice or background work."""
