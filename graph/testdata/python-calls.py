"""Prints the calls between a project's functions as Jedi resolves them, for accuracy_test.go.

A function is known by "path:last line", on which overloads and decorators have no effect.
"""

import ast
import json
import pathlib
import sys

import jedi

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
root = pathlib.Path(sys.argv[1]).resolve()
# The project comes first, in case a copy of it is installed.
project = jedi.Project(root, sys_path=[str(root / "src"), str(root), *sys.path])
trees = {path: ast.parse(path.read_bytes()) for path in sorted(root.rglob("*.py"))}
places = {
    (path, node.lineno): f"{path.relative_to(root)}:{node.end_lineno}"
    for path, tree in trees.items()
    for node in ast.walk(tree)
    if isinstance(node, FUNCTIONS)
}


def calls_in(path, script, node, caller):
    if isinstance(node, FUNCTIONS):
        for decorator in node.decorator_list:
            yield from calls_in(path, script, decorator, caller)
        for statement in node.body:
            yield from calls_in(path, script, statement, places[path, node.lineno])
        return
    if caller and isinstance(node, ast.Call) and isinstance(node.func, (ast.Name, ast.Attribute)):
        found = script.goto(node.func.end_lineno, node.func.end_col_offset - 1, follow_imports=True)
        callees = {(name.module_path, name.line) for name in found if name.type == "function"} & places.keys()
        # Of overloads, the last is the one that runs. Any other choice of several is no static call.
        if len({path for path, _ in callees}) == 1:
            yield caller, places[max(callees)]
    for child in ast.iter_child_nodes(node):
        yield from calls_in(path, script, child, caller)


calls = [call for path, tree in trees.items() for call in calls_in(path, jedi.Script(path=path, project=project), tree, None)]
print(json.dumps({"functions": list(places.values()), "calls": calls}))
