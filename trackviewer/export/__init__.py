"""Files made from a study: clips and stills."""
