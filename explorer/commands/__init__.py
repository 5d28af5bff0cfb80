"""The subcommands. They need no display and never import Qt."""
