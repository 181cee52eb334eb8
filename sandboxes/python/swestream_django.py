"""Does around a pytest session what Django's test runner does around its suite.

Django is imported late, since it may be the code under test, or not be installed.
"""


def configured_runner():
    """The runner that the settings name, unless it is of another kind than Django's or is not installed."""
    import django
    from django.conf import settings
    from django.test.runner import DiscoverRunner
    from django.test.utils import get_runner

    django.setup()
    try:
        runner = get_runner(settings)
    except ImportError:
        runner = DiscoverRunner
    return (runner if issubclass(runner, DiscoverRunner) else DiscoverRunner)(verbosity=0)


def run(runner, session):
    """Returns the session's answer. Nothing is torn down, since the sandbox is thrown away."""
    runner.interactive, runner.keepdb, runner.parallel = False, False, 0
    runner.setup_test_environment()
    plugin = Databases(runner)
    answer = session([plugin])
    if plugin.error:
        raise plugin.error
    return answer


class Databases:
    """Creates the test databases after collection, since a test module may define models."""

    def __init__(self, runner):
        self.runner, self.error = runner, None

    def pytest_collection_modifyitems(self, items):
        """The others may empty the tables, and with them what migrations put there."""
        from django.test import TestCase

        items.sort(key=lambda item: not issubclass(class_of(item), TestCase))

    def pytest_collection_finish(self, session):
        classes = {class_of(item) for item in session.items}
        aliases = {alias for each in classes for alias in aliases_of(each)}
        kept = {alias for each in classes if getattr(each, "serialized_rollback", False) for alias in aliases_of(each)}
        try:
            if aliases:
                self.runner.setup_databases(aliases=aliases, serialized_aliases=kept)
        except Exception as error:
            self.error = error
            session.items[:] = []


def class_of(item):
    return getattr(item, "cls", None) or object


def aliases_of(test_class):
    """Before Django 2.2, a class did not say which databases it uses."""
    from django.db import connections
    from django.test import TransactionTestCase

    named = getattr(test_class, "databases", "__all__" if issubclass(test_class, TransactionTestCase) else ())
    return connections if named == "__all__" else named
