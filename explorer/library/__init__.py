"""The start page's library of past work."""
