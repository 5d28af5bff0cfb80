"""The application: command line, main window, workspaces and their worker threads."""
