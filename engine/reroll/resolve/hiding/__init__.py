"""Leave out what the author hid, and keep solutions out of handouts."""
