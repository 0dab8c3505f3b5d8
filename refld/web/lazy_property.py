"""A cached property that concurrent requests compute only once."""

from collections.abc import Callable
from functools import cached_property, wraps
from threading import RLock
from typing import Any


def lazy_property[Value](compute_value: Callable[[Any], Value]) -> cached_property[Value]:
    """Return a `cached_property` whose other readers wait while one runs `compute_value`."""
    name = compute_value.__name__

    @wraps(compute_value)
    def get_value(instance: Any) -> Value:
        attributes = vars(instance)
        with attributes.setdefault(f"_{name}_lock", RLock()):
            if name not in attributes:
                attributes[name] = compute_value(instance)
        value: Value = attributes[name]
        return value

    return cached_property(get_value)
