"""Generated sequences, and two simple trackers to run on them."""
