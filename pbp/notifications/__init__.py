"""What members are told, and the channels that carry it."""
