"""Questions asked of a study: scores, failures, alignment."""
