"""Many classifiers on one table, with people held out and, to show the leak, without."""
