"""Saves a form over a sheet that has changed since the form was opened."""

from typing import Any


def merged(opened: Any, typed: Any, now: Any) -> Any:
    """Only what was changed in the form is written, so a counter that a roll spent meanwhile stays spent."""
    if typed == opened:
        return now
    if not all(isinstance(each, dict) for each in (opened, typed, now)):
        return typed
    result = {name: value for name, value in typed.items() if name in now or value != opened.get(name)}
    result |= {name: merged(opened.get(name), typed[name], now[name]) for name in typed if name in now}
    result |= {name: value for name, value in now.items() if name not in typed and name not in opened}
    if all("current" in each and type(each.get("max")) is int for each in (opened, typed, now)):
        # A full counter stays full when only its maximum is raised.
        wanted = typed["max"] if typed["current"] == opened["current"] == opened["max"] else typed["current"]
        result["current"] = max(0, min(result["max"], now["current"] + wanted - opened["current"]))
    return result
