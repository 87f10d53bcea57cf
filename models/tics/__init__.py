"""The per-second tic detector, the five scores and the classifier on top of them."""
