"""A formatted number is text, so arithmetic on it is an error."""

from numbers import Number
from typing import Any, NoReturn

from reroll.errors import ReportError


class Formatted(str):
    """Jinja reads `2 * x | digits` as `2 * (x | digits)`, and Python would repeat that text."""

    def _refuse(self, other: Any) -> NoReturn:
        message = (
            f"a filter has already turned “{self}” into text, so it cannot be used as a number"
        )
        hint = "put the calculation in brackets and the filter last: {{ (100 * x) | digits(1) }}"
        raise ReportError(message, hint=hint)

    __mul__ = __rmul__ = __sub__ = __rsub__ = __pow__ = __rpow__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = _refuse  # as text, 10 comes before 9
    __array_ufunc__ = None  # so that NumPy's numbers leave these operators to us

    def __add__(self, other: Any) -> str:
        if isinstance(other, Number | Formatted):
            self._refuse(other)
        return str(self) + other  # type: ignore[no-any-return]

    def __radd__(self, other: Any) -> str:
        if isinstance(other, Number):
            self._refuse(other)
        return other + str(self)  # type: ignore[no-any-return]
