"""Learning from a study: the folds, the held-out figures and the card, for any assessment."""
