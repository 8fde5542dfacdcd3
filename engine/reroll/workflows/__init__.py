"""What is made of builds: build, run, sweep, verify, watch and new."""
