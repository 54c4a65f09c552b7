"""Opens a report in a headless browser."""

import base64
import json
import shutil

import numpy as np
import pytest
from selenium import webdriver

from tests.report.folders import make_run


@pytest.fixture(scope="module")
def browser():
    # Given no driver, Selenium would try to download one.
    driver = shutil.which("chromedriver")
    assert driver, "these tests need Chromium and its driver (Debian: chromium, chromium-driver)"
    options = webdriver.ChromeOptions()
    for argument in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]:
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


class Page:
    """Opening one checks what must hold for every page."""

    def __init__(self, browser, path):
        self.browser = browser
        path.read_text(encoding="utf-8")  # strictly
        browser.get_log("performance")
        browser.get(path.as_uri())
        events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
        urls = {event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"}
        assert {url for url in urls if not url.startswith(("data:", "chrome"))} == {path.as_uri()}
        assert browser.get_log("browser") == []
        assert len(self.all("script")) == 1
        assert browser.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")
        for width in [400, 1200]:
            metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            assert browser.execute_script(
                """document.querySelectorAll("details").forEach(details => details.open = true);
                return document.documentElement.scrollWidth <= document.documentElement.clientWidth"""
            )

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(element => element.textContent)"
        return self.browser.execute_script(script, selector)

    def facts(self, selector):
        return dict(zip(self.texts(f"{selector} dt"), self.texts(f"{selector} dd"), strict=True))

    def ticks(self, selector):
        return [float(text.replace("−", "-")) for text in self.texts(f"{selector} text")]

    def pictures(self):
        """The visible ones, as arrays of (row from the bottom, column, colour)."""
        script = """return [...document.images].filter(image => image.offsetWidth > 0).map(image => {
            const [width, height] = [image.naturalWidth, image.naturalHeight];
            const context = new OffscreenCanvas(width, height).getContext("2d");
            context.drawImage(image, 0, 0);
            const bytes = context.getImageData(0, 0, width, height).data;
            return [width, btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(""))];
        })"""
        return [
            np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4)[::-1, :, :3].astype(int)
            for width, data in self.browser.execute_script(script)
        ]


@pytest.fixture
def report(tacit, browser):
    def call(folder):
        tacit("report", folder)
        assert list(folder.glob("*.tmp")) == []
        return Page(browser, folder / "report.html")

    return call


@pytest.fixture
def folder(tmp_path):
    return make_run(tmp_path / "whirl.out")
