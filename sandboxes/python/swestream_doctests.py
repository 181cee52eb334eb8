"""A pytest plug-in that runs the task's own doctests, listed in run.json, in the solution's modules.

pytest would read each object's `__doc__`. A solution could overwrite that, and would lose a test by moving a function
to another module and importing it back.
"""

import doctest


def make_plugin(table, name_of):
    """`table` has the docstrings of each file by test name. `name_of` turns pytest's ids into ours."""
    usual_find = doctest.DocTestFinder.find

    class Doctests:
        path = None

        def pytest_collectstart(self, collector):
            self.path = name_of(collector.nodeid)

        def pytest_collection_modifyitems(self, items):
            items[:] = [item for item in items if is_wanted(item)]

        def pytest_collection_finish(self):
            doctest.DocTestFinder.find = usual_find

    def is_wanted(item):
        """Of a source file only the listed doctests run, not a function whose name starts with `test`."""
        path, _, name = name_of(item.nodeid).partition("::")
        return name in table[path] if path in table else True

    def find(finder, module, *args, **kwargs):
        if plugin.path not in table:
            return usual_find(finder, module, *args, **kwargs)
        parse = doctest.DocTestParser().get_doctest
        return [parse(text, dict(vars(module)), name, plugin.path, 0) for name, text in table[plugin.path].items()]

    plugin = Doctests()
    doctest.DocTestFinder.find = find
    return plugin
