"""From measurements to predictions. No Django, and no media decoding."""
