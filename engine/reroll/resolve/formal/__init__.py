"""The parts of a formal report: document control, lists, appendices and turned pages."""
