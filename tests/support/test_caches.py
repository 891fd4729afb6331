"""The cache of compiled code, and temporary folders."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, write
from numba.core import compiler

from accuracy._support.cache import cache_folder
from accuracy._support.files import locked
from accuracy._support.jit import borrowing, compiled, inlined
from accuracy._support.scratch import scratch_folder

HELPERS = """
    from accuracy._support.jit import compiled, inlined
    from jit_constants import SCALE

    @compiled
    def product(x, factor):
        return x * factor

    @inlined
    def scaled(x):
        return product(x, SCALE) + product(0.0, 1.0)
"""
MAIN = """
    import jit_constants
    from accuracy._support.jit import compiled, fma
    from jit_helpers import scaled

    @compiled
    def function(x):
        return fma(scaled(x), 1.0, jit_constants.TABLE[1])
"""
CONSTANTS = "import numpy as np\nSCALE, TABLE = 2.0, np.array([0.0, 1.0])\n"


@pytest.fixture
def run(monkeypatch):
    """Imports the modules afresh, and gives the function's value at 10 and whether its code came from the cache."""
    write("jit_constants.py", CONSTANTS), write("jit_helpers.py", HELPERS), write("jit_main.py", MAIN)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("ACCURACY_CACHE", "cache")

    def run():
        try:
            function = importlib.import_module("jit_main").function
            return function(10.0), bool(function.stats.cache_hits)
        finally:
            for name in ("jit_main", "jit_helpers", "jit_constants"):
                del sys.modules[name]

    return run


@pytest.mark.parametrize(
    ("file", "old", "new", "after"),
    [
        ("jit_constants.py", "2.0", "3.0", (31, False)),
        ("jit_constants.py", "1.0", "5.0", (25, False)),
        ("jit_helpers.py", "x * factor", "x + factor", (14, False)),
        ("jit_helpers.py", "(x, SCALE)", "(-x, SCALE)", (-19, False)),
        ("jit_helpers.py", "@inlined", "UNUSED = 1\n@inlined", (21, True)),
    ],
)
def test_code_is_compiled_again_only_if_what_it_uses_changes(run, file, old, new, after):
    assert run() == (21, False)
    write(file, Path(file).read_text().replace(old, new))
    assert run() == after


def test_a_named_tuple_whose_fields_changed_places_is_another_type(run):
    write("jit_pairs.py", "from accuracy._support.jit import compiled\nfirst = compiled(lambda pairs: pairs[0].a)")
    code = "import collections as c, jit_pairs as j; Pair = c.namedtuple('Pair', {!r}); print(j.first((Pair(1, 2),)))"
    printed = [subprocess.check_output([sys.executable, "-c", code.format(names)]) for names in ("a b", "b a")]
    assert list(map(int, printed)) == [1, 2]


@pytest.mark.parametrize("damage", [lambda old: b"", lambda old: old[:200], lambda old: old[:999] + b"?" + old[1000:]])
def test_a_damaged_cache_is_replaced(run, damage):
    run()
    for entry in Path("__pycache__").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert [run(), run()] == [(21, False), (21, True)]


def start_process(before=""):
    """It prints the value at 10, and the functions that it had to compile."""
    code = f"""if True:
        from numba.core import event
        from jit_main import function
        {before}
        with event.install_recorder("numba:compile") as recorder:
            value = function(10.0)
        print(value, *sorted(each.data["dispatcher"].__name__ for _, each in recorder.buffer if each.is_start))
    """
    return subprocess.Popen([sys.executable, "-B", "-c", code], stdout=subprocess.PIPE, text=True)


def test_a_caller_finds_a_callee_that_was_compiled_again_under_another_symbol(run):
    assert start_process().communicate()[0].split() == ["21.0", "function", "product", "scaled"]
    (entry,) = Path("__pycache__").glob("*.product-*")
    entry.unlink()
    shifts_symbols = "import numba; [numba.njit(lambda: 1)() for _ in range(3)]"
    assert start_process(shifts_symbols).communicate()[0].split() == ["21.0", "product"]
    assert start_process().communicate()[0].split() == ["21.0"]


def test_processes_that_start_together_compile_each_function_once(run):
    printed = [word for each in [start_process() for _ in range(3)] for word in each.communicate()[0].split()]
    assert sorted(printed) == ["21.0"] * 3 + ["function", "product", "scaled"]
    assert {path.suffix for path in Path("__pycache__").iterdir()} == {".jit"}


def test_a_process_that_is_stuck_in_compiling_holds_up_no_other_for_long(run, monkeypatch):
    run()
    (entry,) = Path("__pycache__").glob("*.function-*")
    entry.unlink()
    monkeypatch.setattr("accuracy._support.jit_cache._MOST_WAIT_SECONDS", 0.01)
    with locked(entry, 0, ""):
        assert run() == (21, False)


@pytest.mark.parametrize("name", ["_reduce", "_rebuild"])
def test_a_change_inside_numba_costs_only_the_cache(run, monkeypatch, name):
    monkeypatch.delattr(compiler.CompileResult, name)
    assert [run(), run()] == [(21, False)] * 2


@pytest.mark.parametrize(("outer", "inner"), [(borrowing, compiled), (compiled, borrowing), (compiled, inlined)])
def test_no_array_is_returned_where_references_are_not_counted(outer, inner, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", "loops")
    same = inner(lambda array: array)
    size_of = outer(lambda array: same(array).size)
    with pytest.raises(Exception, match="returns an array"):
        compiled(lambda array: size_of(array))(np.ones(3))


def test_the_packages_own_code_is_found_again_by_another_process():
    sources = [path for path in (ROOT / "accuracy").rglob("*.py") if "jit import" in path.read_text()]
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in sources]
    code = f"""if True:
        import sys, {", ".join(modules)}
        from accuracy._support.fingerprint import fingerprint
        for module in sorted(name for name in sys.modules if name.startswith("accuracy.")):
            for name, value in vars(sys.modules[module]).items():
                if hasattr(value, "py_func"):
                    print(module, name, fingerprint(value).hex())
    """
    first, second = (subprocess.check_output([sys.executable, "-c", code], text=True).splitlines() for _ in range(2))
    assert first == second
    assert len(first) > 20


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_an_install_and_a_home_that_cannot_be_written(run, monkeypatch, temporary):
    # A file in a folder's place stops root too.
    write("__pycache__", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(Path("__pycache__").resolve()))
    assert [run(), run()] == [(21, False), (21, True)]
    assert list(Path("cache").rglob("*.jit"))
    monkeypatch.delenv("ACCURACY_CACHE")
    assert [run(), run()] == [(21, False), (21, True)]
    assert list(temporary.rglob("*.jit"))
    shared = cache_folder()
    shared.chmod(0o777)
    assert cache_folder() != shared


def test_only_abandoned_scratch_folders_are_removed(temporary):
    code = "import os; from accuracy._support.scratch import *\nwith scratch_folder(): os.kill(os.getpid(), 9)"
    users = Path(write(temporary / "accuracy-results" / "notes.txt", "mine")).parent
    with scratch_folder() as in_use:
        subprocess.run([sys.executable, "-c", code], env=os.environ | {"TMPDIR": str(temporary)})
        assert len(list(temporary.iterdir())) == 3
        with scratch_folder() as newest:
            assert set(temporary.iterdir()) == {users, in_use, newest}
    assert list(temporary.iterdir()) == [users]
