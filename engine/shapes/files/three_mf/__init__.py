"""3MF: the core format, its production and material extensions, and slicers' projects."""
