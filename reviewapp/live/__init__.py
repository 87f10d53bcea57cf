"""Recording with live results, in the browser and in a terminal."""
