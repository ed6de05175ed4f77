from collections.abc import Callable

# Told what is being done, and how much of it is done, from 0 to 1.
Progress = Callable[[str, float], None]
