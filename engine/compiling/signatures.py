"""A kernel's argument types as JSON values, so that it can be compiled before it has arguments."""

import pkgutil
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.np.numpy_support import as_dtype


def name_of(thing: Any) -> str:
    """As `pkgutil.resolve_name` takes it."""
    return f"{thing.__module__}:{thing.__name__}"


def described(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        dtype = as_dtype(kind.dtype)
        items = [list(field) for field in dtype.descr] if dtype.names else dtype.name
        return {"array": [items, kind.ndim, kind.layout, not kind.mutable]}
    if isinstance(kind, types.BaseTuple):
        name = name_of(kind.instance_class) if isinstance(kind, types.BaseNamedTuple) else "tuple"
        return {name: list(map(described, kind))}
    return as_dtype(kind).name


def type_of(description: Any) -> Any:
    if isinstance(description, str):
        return from_dtype(np.dtype(description))
    [(name, parts)] = description.items()
    if name == "array":
        items, *shape = parts
        dtype = np.dtype(items if isinstance(items, str) else list(map(tuple, items)))
        return types.Array(from_dtype(dtype), *shape)
    named = None if name == "tuple" else pkgutil.resolve_name(name)
    return types.BaseTuple.from_types(list(map(type_of, parts)), named)
