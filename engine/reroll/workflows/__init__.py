"""What the commands do, without printing: build, run, sweep, verify, watch and new."""
