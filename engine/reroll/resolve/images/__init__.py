"""Find, check and prepare the images."""
