"""Real Chromium for tests. Import both fixtures: ``from tests.browser import browser, page``."""

import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
DESKTOP, PHONE = {"width": 1100, "height": 900}, {"width": 375, "height": 740}

CHARTS_DRAWN_SCRIPT = """() => [...document.querySelectorAll('.chart')]
    .filter(box => box.clientWidth)
    .every(box => box.dataset.drawn === String(box.clientWidth))"""

LAYOUT_ERRORS_SCRIPT = """() => {
    const errors = [], root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) errors.push('the page scrolls sideways');
    for (const svg of document.querySelectorAll('.chart svg')) {
        const frame = svg.getBoundingClientRect(), name = svg.closest('.chart').ariaLabel;
        if (!frame.width) continue;
        if (frame.width < 0.93 * svg.width.baseVal.value) errors.push(`${name}: shrunk to fit`);
        if (!svg.querySelector('.role-mark > *')) errors.push(`${name}: no marks`);
        const texts = [...svg.querySelectorAll('text')]
            .filter(text => text.textContent && text.getAttribute('opacity') !== '0')
            .map(text => [text.textContent, text.getBoundingClientRect()]);
        texts.forEach(([content, a], index) => {
            const overflow = Math.max(frame.left - a.left, a.right - frame.right,
                                      frame.top - a.top, a.bottom - frame.bottom);
            if (overflow > 2 || content.endsWith('…'))
                errors.push(`${name}: "${content}" is cut off`);
            for (const [other, b] of texts.slice(0, index)) {
                const overlapX = Math.min(a.right, b.right) - Math.max(a.left, b.left);
                const overlapY = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
                if (overlapX > 1 && overlapY > 2)
                    errors.push(`${name}: "${content}" overlaps "${other}"`);
            }
        });
    }
    return errors;
}"""


def launch_chromium(playwright):
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        pytest.skip("Chromium is not on PATH")
    return playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page that fails its test on a console error, or on a request to another host.

    ``page.errors`` collects them, so a test that expects one can check it and clear it.
    """
    context = browser.new_context(viewport=DESKTOP, timezone_id="America/Los_Angeles")
    page = context.new_page()
    page.errors = errors = []

    def filter_request(route):
        request, url = route.request, urlsplit(route.request.url)
        is_local_file = url.scheme == "file" and request.is_navigation_request()
        if is_local_file or url.hostname in ("127.0.0.1", "localhost"):
            route.continue_()
        else:
            errors.append(f"request to {request.url}")
            route.abort()

    context.route("**/*", filter_request)
    page.on("pageerror", lambda error: errors.append(f"uncaught {error}"))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    yield page
    context.close()
    assert not errors


def wait_for_charts(page):
    """Wait until every visible chart is drawn at the width of its box."""
    page.wait_for_function(CHARTS_DRAWN_SCRIPT, timeout=90_000)


def open_report(page, report, directory):
    """Save a report and open it, with every collapsed chart expanded."""
    path = directory / "report.html"
    report.save(path)
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    wait_for_charts(page)


def find_errors_at_each_width(page):
    errors = find_layout_errors(page)
    page.set_viewport_size(PHONE)
    return errors + find_layout_errors(page)


def find_layout_errors(page):
    """Describe each chart that is empty, or has text that overlaps or is cut off."""
    wait_for_charts(page)
    return page.evaluate(LAYOUT_ERRORS_SCRIPT)
