"""Tables made from results and data frames."""
