"""Tests of pages in headless Chromium."""

def page_test(name, data):
    """Runs NAME.py, whose tests derive from browser.PageTest. Manual, since it needs a browser.

    Args:
      name: The test.
      data: The programs and files that make the page.
    """
    native.sh_test(
        name = name,
        srcs = [name + ".py"],
        data = data + ["//tests/pages:browser.py"],
        env = {"PYTHONPATH": "."},
        tags = ["manual"],
    )
