"""What posts change beside the story: counters and actions."""
