"""Jupyter gives a value in several forms, by MIME type. Choose the one that suits a page."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from reroll.compute.outputs import Output, Plot
from reroll.document.image import Image
from reroll.text.decoding import printable

_NEEDS_BROWSER = re.compile(r"<(?:script|input|iframe)\b", re.IGNORECASE)
_MATH = re.compile(r"\s*(?:\$|\\\[|\\begin\{(?:equation|align|eqnarray|gather))")
_STYLER_ID = re.compile(r"\bT_[0-9a-f]{5}")
_INTERACTIVE = re.compile(r"application/(?:javascript|vnd\.(?:jupyter\.widget|plotly|vega|bokeh))")


def best_output(bundle: Mapping[str, Any], metadata: Mapping[str, Any] | None = None) -> Output:
    text = str(bundle.get("text/plain", ""))
    latex = bundle.get("text/latex", "")
    html = bundle.get("text/html", "")
    if markdown := bundle.get("text/markdown"):
        return Output("markdown", printable(markdown))
    if _MATH.match(latex):
        formula = re.fullmatch(r"\$\\displaystyle (.*)\$", latex, re.DOTALL)
        return Output("markdown", printable(f"$${formula[1]}$$" if formula else latex))
    if image := _image(bundle):
        return _sized(image, metadata or {})
    if 'class="dataframe"' in html or _STYLER_ID.search(html):
        return Output("table", _with_steady_ids(printable(html)))
    if html and not _NEEDS_BROWSER.search(html):
        return Output("html", printable(html))
    if latex:
        return Output("markdown", printable(latex))
    if data := bundle.get("application/json"):
        return Output("text", json.dumps(data, indent=1, ensure_ascii=False, default=str))
    says_nothing = not text or (text.startswith("<") and text.endswith(">"))
    if html and says_nothing and "<table" in html:
        return Output("html", printable(html))
    if (html and says_nothing) or any(map(_INTERACTIVE.match, bundle)):
        return Output("omission", "This output needs a browser, and is left out.")
    return Output("text", re.sub(r" at 0x[0-9a-f]+>", ">", text))


def _sized(image: Image, metadata: Mapping[str, Any]) -> Plot:
    """IPython gives an image's size in pixels, for all forms of a value or under the one form."""
    given = {**metadata, **(metadata.get(image.kind) or {})}
    width, height, alt = (str(given.get(key) or "") for key in ("width", "height", "alt"))
    return Plot("image", image, alt=printable(alt), out_width=width, out_height=height)


def _image(bundle: Mapping[str, Any]) -> Image | None:
    if svg := bundle.get("image/svg+xml"):
        return Image(svg.encode() if isinstance(svg, str) else svg)
    for kind in ("image/png", "image/jpeg", "image/gif", "image/webp"):
        if data := bundle.get(kind):
            return Image(base64.b64decode(data) if isinstance(data, str) else data, kind)
    return None


def _with_steady_ids(html: str) -> str:
    """pandas names each styled table at random. Name it by what it holds."""
    digest = hashlib.sha256(_STYLER_ID.sub("", html).encode()).hexdigest()
    return _STYLER_ID.sub(f"T_{digest[:5]}", html)
