"""An object as a printer needs it: solid or hollow, checked, and laid out on a plate."""
