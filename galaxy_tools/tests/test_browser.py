"""From the upload to the report in Chromium, as a user clicks. Screenshots go to `tmp_path`."""

import re
import shutil

import pytest

pytestmark = pytest.mark.xdist_group("galaxy")

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on the PATH; run scripts/setup-galaxy")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 950})
        page.set_default_timeout(180_000)
        yield page
        browser.close()


def field(page, name):
    return page.locator(f'[id="form-element-{name}"]')


def choose(page, name, text):
    field(page, name).locator(".multiselect__select").click()
    field(page, name).get_by_role("option").filter(has_text=text).click()


def finished(page, name):
    item = page.locator(".content-item").filter(has_text=re.compile(name))
    item.and_(page.locator("[data-state=ok], [data-state=error]")).wait_for()
    assert item.get_attribute("data-state") == "ok"
    return item


def open_tool(page, name):
    page.locator(f'a[href*="tool_id=dcltool_{name}"]').first.click()
    page.locator("#center").get_by_text(f"dcltool {name}").first.wait_for()


def test_from_the_upload_to_the_report(page, server, history, test_data, tmp_path):
    server.call("PUT", f"histories/{history.id}", json={"name": "My study"})
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server.url}/history/set_as_current?id={history.id}")
    page.goto(server.url)

    page.locator("#activity-upload").click()
    page.locator("#upload-file").set_input_files(
        [test_data / "samples.tsv", test_data / "proteins.csv"]
    )
    page.locator("#btn-start:visible").click()
    page.locator("#btn-close:visible").click()
    finished(page, "samples.tsv")
    finished(page, "proteins.csv")

    page.locator(".toolSectionTitle").filter(has_text="dcltool").click()
    open_tool(page, "import")
    choose(page, "sheet", "samples.tsv")
    field(page, "label").locator("input").fill("label")
    page.screenshot(path=tmp_path / "import.png")
    page.locator("#execute").first.click()
    finished(page, ": cohort")

    open_tool(page, "evaluate")
    size = field(page, "selector|n_features").locator("input[type=number]")
    choose(page, "selector|method", "svm-rfe")
    assert size.input_value() == "20"
    assert field(page, "selector|advanced|step").is_hidden()
    size.fill("5")
    page.screenshot(path=tmp_path / "form.png")
    page.locator("#execute").first.click()

    finished(page, ": verdict").locator(".display-btn").click()
    shown = page.frame_locator("#center iframe:visible")
    shown.get_by_text("Recipe: preprocess → svm-rfe").wait_for()
    verdict = shown.locator("body").inner_text()
    assert "svm-rfe (n_features=5) → logistic" in verdict
    assert "48 samples of 24 subjects" in verdict
    page.screenshot(path=tmp_path / "verdict.png")

    finished(page, ": report").locator(".display-btn").click()
    shown.locator("img").first.wait_for()
    assert shown.locator("img").first.evaluate("image => image.decode().then(() => image.width)")
    page.screenshot(path=tmp_path / "report.png")

    assert all(url.startswith((server.url, "data:", "blob:")) for url in asked)
    # The forms ask the server for their references, and it is kept from fetching them.
    refused = re.findall(r"Refused to look up (\S+)", (server.folder / "galaxy.log").read_text())
    assert set(refused) == {"doi.org"}
