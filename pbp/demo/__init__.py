"""A sample campaign, played through the same actions as any other."""

from pbp.demo.story import play

__all__ = ["play"]
