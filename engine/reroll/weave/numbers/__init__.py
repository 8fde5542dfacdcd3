"""Numbers, estimates and units as they are printed."""
