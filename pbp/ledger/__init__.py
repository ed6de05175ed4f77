"""Each campaign's signed, append-only record of its rolls."""
