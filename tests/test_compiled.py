import ast
import subprocess
import sys
from pathlib import Path

import suppmapp


def test_no_compiled_function_is_a_generator():
    """Two processes that compile a generator at once leave Numba's cache broken for good."""
    compiled = [
        node
        for path in Path(suppmapp.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.FunctionDef)
        and any(word in ast.unparse(d) for d in node.decorator_list for word in ("jit", "compile"))
    ]
    assert len(compiled) > 5
    generators = [f.name for f in compiled if any(isinstance(n, ast.Yield) for n in ast.walk(f))]
    assert generators == []


def test_cached_code_runs_without_numbas_compiler():
    program = """
import sys, numpy, suppmapp
hierarchy = suppmapp.aligned_hierarchy(numpy.tile(numpy.eye(12), 3), shingle=2)
print(suppmapp.mapp(suppmapp.snl_diagram(hierarchy)).sum(), "scipy.linalg" in sys.modules)
"""
    first, cached = (
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
        for _ in range(2)
    )
    assert float(first[0]) > 0
    assert cached == [first[0], "False"]
