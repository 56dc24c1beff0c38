#!/usr/bin/env python3
"""Make the README's picture. `make screenshot` runs this inside the demo."""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

subprocess.run(["sweepkit", "build_page", "--in", "plan.json", "--out", "page.html"], check=True)
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(Path("page.html").resolve().as_uri())
    page.screenshot(path=sys.argv[1])
