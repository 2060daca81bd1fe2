"""Let Run All go on past a variable's cell that has not been filled in."""

import ast
import sys


class _QuietStubs(ast.NodeTransformer):
    def visit_Module(self, cell: ast.Module) -> ast.Module:
        texts = list(map(ast.unparse, cell.body))
        if "raise NotImplementedError()" in texts and any(t.endswith(" = ...") for t in texts):
            del cell.body[texts.index("raise NotImplementedError()") :]
        return cell


def install() -> None:
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.ast_transformers.append(_QuietStubs())
