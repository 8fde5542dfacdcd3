"""The second stage: a Job becomes values. The simulation and the chunks run here."""
