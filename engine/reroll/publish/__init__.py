"""The last stage: a Document is written as HTML, and that becomes a PDF or a web page."""
