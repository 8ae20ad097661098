"""What to draw on a frame, and the one routine that draws it."""
