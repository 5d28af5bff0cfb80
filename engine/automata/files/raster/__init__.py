"""From a picture file to cells. `decoding` opens it, and `conversion` leads through the rest."""
