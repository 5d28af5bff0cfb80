"""Why a rule does what it does: cell by cell, by its neighbourhoods, and as a whole."""
