"""Reads and writes lengths of time the way people type them."""

_UNITS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, "d": 86400.0}


def seconds(duration: str | float) -> float:
    """`250ms`, `5s`, `2m`, `1h`, `1d` or a plain number, in seconds. Raises ValueError for the rest."""
    text = str(duration).strip()
    unit = next((unit for unit in _UNITS if text.endswith(unit)), "")
    try:
        value = float(text.removesuffix(unit)) * _UNITS.get(unit, 1.0)
    except ValueError:
        value = -1.0
    if not 0 <= value < float("inf"):
        raise ValueError(f"{text!r} is not a duration; write seconds, or 250ms, 5s, 2m or 1h")
    return value


def brief(elapsed: float) -> str:
    """A length of time in its two largest units: `42s`, `3m07s`, `2h15m`, `4d01h`."""
    minutes, secs = divmod(max(0, int(elapsed)), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if days:
        return f"{days}d{hours:02}h"
    if hours:
        return f"{hours}h{minutes:02}m"
    return f"{minutes}m{secs:02}s" if minutes else f"{secs}s"
