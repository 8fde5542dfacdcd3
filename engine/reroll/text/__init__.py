"""Text as it was typed: decoding it, the place of each line, and where its code and math are."""
