"""The project's own Django test runner, kept to the units and made to report on them."""

from django.conf import settings
from django.test.utils import get_runner
from orangu_unittest import Result, load


class Runner(get_runner(settings)):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.parallel, self.failfast = 1, False

    def build_suite(self, test_labels=None, *args, **kwargs):
        names, _ = load()
        if not names:
            return self.test_suite()  # with no label, Django would run every test
        return super().build_suite(names, *args, **kwargs)

    def get_resultclass(self):
        return Result
