"""From a face track to the movement in each second."""
