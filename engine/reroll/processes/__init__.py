"""Running code apart from its caller, and replacing files whole. Nothing here knows of reports."""
