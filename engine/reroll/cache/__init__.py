"""What is kept on disk between builds, and how to tell that nothing it depends on has changed."""
