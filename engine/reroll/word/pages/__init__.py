"""The paper size, the cover, the front pages, and the header and footer."""
