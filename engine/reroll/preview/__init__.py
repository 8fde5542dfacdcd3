"""Show a report in the browser, and update it at each save."""
