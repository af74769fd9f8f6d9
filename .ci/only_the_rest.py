"""A pytest plugin that leaves out the tests that passed in an earlier run without the peers."""

from xml.etree import ElementTree


def pytest_addoption(parser):
    parser.addoption("--passed", metavar="XML", help="what that run wrote for --junitxml")


def pytest_collection_modifyitems(config, items):
    cases = ElementTree.parse(config.getoption("--passed")).iter("testcase")
    # A case that was skipped or failed holds an element that says so.
    passed = {f"{case.get('classname')}.{case.get('name')}" for case in cases if len(case) == 0}
    # Where a file asks which peers there are, a test that passed may now do more.
    asking = {path for path in {item.path for item in items} if "wanted(" in path.read_text()}

    def is_done(item):
        path, _, name = item.nodeid.partition(".py::")
        return f"{path.replace('/', '.')}.{name}" in passed and item.path not in asking

    config.hook.pytest_deselected(items=[item for item in items if is_done(item)])
    items[:] = [item for item in items if not is_done(item)]
