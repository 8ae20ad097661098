"""Running trackers under a protocol, in a child process."""
