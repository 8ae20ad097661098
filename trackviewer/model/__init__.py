"""The core types and the errors."""
