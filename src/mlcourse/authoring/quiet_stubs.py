# Run All goes on past a variable's cell that has not been filled in.
import ast as _ast
import sys as _sys


class _QuietStubs(_ast.NodeTransformer):
    def visit_Module(self, cell: _ast.Module) -> _ast.Module:
        texts = list(map(_ast.unparse, cell.body))
        if "raise NotImplementedError()" in texts and any(t.endswith(" = ...") for t in texts):
            del cell.body[texts.index("raise NotImplementedError()") :]
        return cell


if _shell := "IPython" in _sys.modules and _sys.modules["IPython"].get_ipython():
    _shell.ast_transformers.append(_QuietStubs())
