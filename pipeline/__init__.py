"""From a recording to measurements. No Django, and no trained classifier."""
