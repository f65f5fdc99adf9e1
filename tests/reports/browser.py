"""Debian's Chromium, headless, for pages on disk."""

import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def open_browser() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    # Chromium's sandbox cannot start as root, which CI containers are.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,960"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)
