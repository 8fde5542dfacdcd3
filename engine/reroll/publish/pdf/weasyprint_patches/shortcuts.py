"""Keep the answers that WeasyPrint and its parser would work out again and again.

None of these changes a byte of the PDF. A style can keep an answer because WeasyPrint changes a
style's font only in a fresh copy of it.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

import pydyf

from reroll.publish.pdf.weasy import weasyprint

_css, _line_break = weasyprint.css, weasyprint.text.line_break
_ffi = weasyprint.text.ffi
_compute = _css.ComputedStyle.__missing__
_set_up = _line_break.Layout.setup
_narrowest = weasyprint.layout.inline.inline_min_content_width
_write = pydyf.PDF.write

# These depend on more than the parent's value or the initial one.
_ENTANGLED = re.compile("position$|float$|display$|page$|text_decoration_")


def take_shortcuts() -> None:
    weasyprint.tinyhtml5.inputstream.characters_until_regex = _Patterns()
    _css.ComputedStyle.__missing__ = _property
    _line_break.Layout.setup = _set_up_from_pattern
    pydyf.PDF.write = _write_each_object_once
    inline, preferred = weasyprint.layout.inline, weasyprint.layout.preferred
    inline.strut = kept_by_style(_line_break.strut)
    inline.inline_min_content_width = _narrowest_beside_floats
    inline.can_break_text = preferred.can_break_text = lru_cache(4096)(_line_break.can_break_text)


def kept_by_style(find: Callable[..., Any]) -> Callable[..., Any]:
    """Like `cache`, for a function of a style. Elements that are styled alike share one style."""
    name = f"reroll_{find.__name__}"

    def kept(style: Any, *more: Any) -> Any:
        answers = vars(style)
        if name not in answers:
            answers[name] = find(style, *more)
        return answers[name]

    return kept


def is_below_floats(context: Any, top: float) -> bool:
    return all(box.position_y + box.margin_height() < top for box in context.excluded_shapes)


def _narrowest_beside_floats(context: Any, line: Any, **options: Any) -> Any:
    """After one float, every line of the page would be broken twice, to see if it fits beside."""
    return 0 if is_below_floats(context, line.position_y) else _narrowest(context, line, **options)


class _Written:
    """An object of the PDF that will change no more."""

    def __init__(self, original: pydyf.Object) -> None:
        self.number, self.generation = original.number, original.generation
        self.offset, self.free = original.offset, original.free
        self.compressible, self.data = original.compressible, original.data

    indirect = pydyf.Object.indirect


def _write_each_object_once(pdf: pydyf.PDF, *arguments: Any, **named: Any) -> None:
    """pydyf would spell out and compress every object again, to make the file's identifier."""
    pdf.objects = [each if each.free == "f" else _Written(each) for each in pdf.objects]
    _write(pdf, *arguments, **named)


class _Patterns(dict[tuple[Iterable[str], bool], re.Pattern[str]]):
    """tinyhtml5 files each pattern under the wrong key, and so makes it anew for every tag."""

    def __missing__(self, key: tuple[Iterable[str], bool]) -> re.Pattern[str]:
        characters, are_wanted = key
        self[key] = re.compile(f"[{'' if are_wanted else '^'}{re.escape(''.join(characters))}]+")
        return self[key]


def _property(style: Any, name: str) -> Any:
    """Most properties of most elements are set by no rule, and need no computing."""
    is_inherited, setters = _nature(name)
    if setters and style.parent_style is not None and style.cascaded.keys().isdisjoint(setters):
        value = style.parent_style[name] if is_inherited else _css.INITIAL_VALUES[name]
        style[name] = value
        return value
    return _compute(style, name)


@cache
def _nature(name: str) -> tuple[bool, tuple[str, ...]]:
    """Whether a property is inherited, and the names that can set it; none if it is computed."""
    is_inherited = name in _css.INHERITED or name.startswith("__")
    if _ENTANGLED.match(name) or (not is_inherited and name in _css.INITIAL_NOT_COMPUTED):
        return is_inherited, ()
    logical = _css.PHYSICAL_FUNCTIONS.get(name)
    others = [logical(block="ttb", inline=way) for way in ("ltr", "rtl")] if logical else []
    return is_inherited, (name, *others)


def _set_up_from_pattern(layout: Any, style: Any) -> None:
    """Each piece of text would get a new Pango context, which looks for its fonts afresh."""
    pattern, context, font = _pattern(style)
    if pattern is None:
        _set_up(layout, style)
        return
    vars(layout).update(pattern)
    layout.style = style
    layout.layout = _ffi.ffi.gc(_ffi.pango.pango_layout_new(context), _ffi.gobject.g_object_unref)
    _ffi.pango.pango_layout_set_auto_dir(layout.layout, False)
    _ffi.pango.pango_layout_set_font_description(layout.layout, font)


@kept_by_style
def _pattern(style: Any) -> tuple[dict[str, Any] | None, Any, Any]:
    first = object.__new__(_line_break.Layout)
    _set_up(first, style)
    if _ffi.pango.pango_layout_get_attributes(first.layout) != _ffi.ffi.NULL:  # font features
        return None, None, None
    context = _ffi.ffi.gc(
        _ffi.pango.pango_font_map_create_context(style.font_config.font_map),
        _ffi.gobject.g_object_unref,
    )
    _ffi.pango.pango_context_set_round_glyph_positions(context, False)
    _ffi.pango.pango_context_set_base_dir(context, _line_break.PANGO_DIRECTION[style["direction"]])
    if style["lang"] or style["font_language_override"] != "normal":
        _ffi.pango.pango_context_set_language(context, first.language)
    del first.layout, first.style
    return vars(first), context, _line_break.get_font_description(style)
