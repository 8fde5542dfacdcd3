"""Write documents with chunks, and read what they show."""

import re
from html import unescape

from markup.pages import page


def chunk(code, header="python"):
    return f"```{{{header}}}\n{code}\n```\n\n"


def sheet(project, *parts, name="doc.qmd", **request):
    return page(project, "".join(parts), name, **request)


def words(html):
    """The text, with blocks set apart and without the line numbers of code."""
    html = re.sub(r"</(p|div|td|th|figcaption)>", " ", re.sub(r"<i>[\d\s]*</i>", "", html))
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def shown(read):
    return words(read.html)


def appendix(read):
    return words(read.appendices)


def sizes(read):
    """The width and height of each figure in inches."""
    boxes = (re.search(rb'viewBox="0 0 ([\d.]+) ([\d.]+)', i.data) for i in read.images)
    return [(round(float(box[1]) / 72, 1), round(float(box[2]) / 72, 1)) for box in boxes if box]
