"""Running a page's scripts in headless Chromium, which needs the `render` extra."""
