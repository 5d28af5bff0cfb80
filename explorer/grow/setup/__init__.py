"""What the next run is of: the side panel, its dialogs, drawings and task files."""
