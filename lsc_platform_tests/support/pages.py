"""Open the report or the explorer in Chromium, and look at what it shows."""

import socket
from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=60_000)
_OVERLAPPING_LABELS = """svg => {
  const labels = [...svg.querySelectorAll("text")].filter((text) => text.textContent && text.getAttribute("opacity") !== "0");
  const boxes = labels.filter((text) => !/rotate\\(3[0-5]/.test(text.getAttribute("transform"))).map((text) => [text.textContent, text.getBoundingClientRect()]);
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  return boxes.flatMap(([name, box], place) => boxes.slice(place + 1).filter(([, other]) => overlap(box, other)).map(([other]) => [name, other]));
}"""


@contextmanager
def opened(browser, address):
    """Fails the test on any script error, dialog or request that leaves this address."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(60_000)
    page.on(
        "console", lambda message: message.type == "error" and "400" not in message.text and faults.append(message.text)
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog))
    page.on(
        "request", lambda request: request.url.startswith((address, "blob:", "data:")) or faults.append(request.url)
    )
    page.goto(address)
    page.wait_for_selector("body[data-ready]")
    yield page
    page.close()
    assert faults == []


@contextmanager
def explorer_of(site):
    """Runs `lsc explore`, and gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process, address = site.start("explore", "study", "--port", port), f"http://127.0.0.1:{port}/"
    try:
        assert address in process.stdout.readline()
        yield address
    finally:
        process.kill()
        process.wait()


def report_of(site):
    return (site.root / "results/study/report.html").as_uri()


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    page.wait_for_selector("body[aria-busy=false]")


def go(page, view):
    page.evaluate("view => { location.hash = view }", view)
    settle(page)


def listed(page):
    settle(page)
    return page.locator("#list:visible td.word a").all_text_contents()


def saved_by(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def assert_fits_a_phone_with_legible_charts(page, view):
    page.set_viewport_size({"width": 390, "height": 12_000})  # so tall that every chart is drawn
    go(page, view)
    section = page.locator("main > section:visible")
    section.locator("details:not(.menu)").evaluate_all("all => all.forEach((details) => { details.open = true })")
    expect(section.locator("figure svg")).to_have_count(section.locator("figure").count())
    assert [pair for svg in section.locator("figure svg").all() for pair in svg.evaluate(_OVERLAPPING_LABELS)] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not {"undefined", "NaN", "[object"} & set(section.inner_text().replace(",", " ").split())
