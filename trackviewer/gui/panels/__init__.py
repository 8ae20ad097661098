"""The docked panels. Each watches the state, and none knows another."""
