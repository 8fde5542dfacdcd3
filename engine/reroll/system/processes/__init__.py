"""Workers, pools and their clean-up."""
