"""A participant's leaving: stopping the work on them, or erasing all that is theirs."""
