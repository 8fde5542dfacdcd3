"""What can change a result although its code never names it."""

import ast
import decimal
import re
import sys
from collections.abc import Collection

import numpy as np

# Words in code that ask for something that is new each time, if the module has been imported.
_FLEETING = {
    "time": {
        "time", "time_ns", "perf_counter", "perf_counter_ns", "process_time", "process_time_ns",
        "monotonic", "monotonic_ns", "thread_time", "localtime", "gmtime", "ctime", "strftime",
        "asctime",
    },
    "timeit": {"timeit", "repeat", "Timer", "default_timer"},
    "datetime": {"now", "utcnow", "today"},
    "os": {"urandom", "getpid", "cpu_count", "times", "getsize", "getmtime", "getctime"},
    "uuid": {"uuid1", "uuid4"},
    "secrets": {"choice", "randbelow", "randbits", "token_hex", "token_bytes"},
    "pandas": {"Timestamp", "read_hdf", "HDFStore", "read_parquet", "read_orc", "'now'", "'today'"},
    "numpy": {"datetime64"},
    "sqlite3": {"'attach'"},
}  # fmt: skip
_ALWAYS_FLEETING = {"st_mtime", "st_mtime_ns", "st_ctime", "st_size"}
_UNSEEN_READERS = {"pyarrow", "dbm", "shelve"}
_PANDAS_OPTION = re.compile(r"\[default: (.*)\] \[currently: (.*)\]")


def is_fleeting(words: set[str], imported: Collection[str]) -> bool:
    """Whether code may read the clock, or the like."""
    if words & _ALWAYS_FLEETING or _UNSEEN_READERS & set(imported):
        return True
    return any(words & _FLEETING[module] for module in imported if module in _FLEETING)


def words_in(code: str) -> set[str]:
    """As a fingerprint would find them, for code that is not yet compiled."""
    words = set(re.findall(r"\.\s*(\w+)", code))
    words.update(f"'{word}'" for word in re.findall(r"""["']\s*(\w+)""", code.lower()))
    for names in re.findall(r"\bfrom\s+\S+\s+import\s+(\([^)]*\)|.*)", code):
        words.update(re.findall(r"\w+", code if "*" in names else names))
    return words


def library_settings() -> object:
    context = decimal.getcontext()
    changed_options = []
    if pandas := sys.modules.get("pandas"):
        options = _PANDAS_OPTION.findall(pandas.describe_option("", False))
        changed_options = [(n, now) for n, (usual, now) in enumerate(options) if now != usual]
    mpmath = sys.modules.get("mpmath")
    return (
        (context.prec, context.rounding, context.Emin, context.Emax),
        np.geterr(),
        repr(np.get_printoptions()),
        sys.getrecursionlimit(),
        sys.get_int_max_str_digits(),
        changed_options,
        mpmath.mp.prec if mpmath else sys.float_info.mant_dig,
    )


def active_statements(source: str) -> list[ast.stmt]:
    """Those at the top of a module that may do more than give a name to something."""
    try:
        return [statement for statement in ast.parse(source).body if _is_active(statement)]
    except SyntaxError:  # in a module that is never imported
        return []


def _is_active(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return False
        case ast.Import() | ast.ImportFrom() | ast.Expr(value=ast.Constant()):
            return False
        case ast.If() if ast.unparse(statement.test) == "__name__ == '__main__'":
            return bool(statement.orelse)
        case ast.Assign() | ast.AnnAssign():
            return any(map(_has_effect, ast.walk(statement)))
    return True


def _has_effect(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute | ast.Subscript):
        return isinstance(node.ctx, ast.Store)
    return isinstance(node, ast.Call)
