"""The HTML report in headless Chromium. One test visits every page, so that one browser starts."""

from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait
from tools import CASES, kernel_program

DESKTOP, LAPTOP, TABLET, PHONE = (1440, 900), (1024, 768), (720, 900), (390, 844)
PROGRAMS = [CASES / "core/double_buffer_late_wait.asc", CASES / "core/tail_tile_overruns_gm.asc",
            CASES / "ordering/false_sharing.asc", CASES / "ordering/mask_left_partial.asc",
            CASES / "ordering/cross_core_signal_on_wrong_pipe.asc", Path(__file__).with_name("streams.asc")]
MISSING = "This link names a finding that is not in this report."


class Page:
    def __init__(self, browser, path, address=""):
        self.browser = browser
        browser.get("about:blank")
        browser.get(path.as_uri() + address)

    def each(self, selector, expression):
        return self.browser.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map((node) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent.trim()")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)

    def address(self):
        return self.browser.execute_script("return location.hash")

    def paste_address(self, address):
        self.browser.execute_async_script(
            "addEventListener('hashchange', () => arguments[1]()); location.hash = arguments[0]", address)

    def open(self, words):
        self.paste_address(f"#search={words}")
        assert len(self.texts("#list li")) == 1

    def place(self):
        return self.texts(".sites code")[0].split("/")[-1]

    def shows(self, selector):
        """Whether all of these are on the screen, uncut and uncovered."""
        seen = self.each(selector, """{
            const box = node.getBoundingClientRect();
            const x = box.left + box.width / 2, y = box.top + box.height / 2;
            return box.width > 2 && node.scrollWidth <= node.clientWidth &&
              [[box.left + 2, y], [box.right - 2, y], [x, box.top + 2], [x, box.bottom - 2]].every(
                (point) => node.contains(document.elementFromPoint(...point))); }""")
        return bool(seen) and all(seen)

    def shows_after_scrolling_down(self, picture, selector):
        self.each(picture, "node.scrollIntoView()")
        fits = self.each("html, main", "node.scrollWidth <= node.clientWidth")
        return all(fits) and self.shows(f"{picture} :is({selector})")


def check_first_screen(page):
    assert page.shows("#summary") and page.shows("#notices li") and page.shows("#kind label")
    assert page.texts("#notices li")[0].startswith("Incomplete: ")
    assert page.browser.title == "5 errors, 1 warning; the check is incomplete · npusan"
    assert page.texts("#kind label") == ["all 6", "cache-hazard 1", "out-of-bounds 1", "race 3",
                                         "state-leak 1"]
    page.find("#list li:nth-child(2)").click()
    assert page.shows("main h2") and page.shows(".sites section:first-child > .frame pre")


def check_pictures(page):
    page.open("double_buffer")
    assert page.texts(".pipes .heading .wide") == ["aiv0 double_buffer_late_wait.asc"]
    assert page.texts(".pipes .access .place") == ["32", "26"]
    assert page.texts(".sites section > .frame pre")[0].startswith("26add(c, a, b, kTile);")
    assert page.shows_after_scrolling_down(".pipes", ".access .label, .access .place")

    page.open("tail_tile")
    assert page.texts(".offending span") == ["out of bounds", "864 bytes at [3232, 4096)"]
    assert page.shows_after_scrolling_down(".bytes", ".bar, span")

    page.open("streams.asc")
    assert page.texts(".sides .wide b") == ["stream 2, launch 0", "stream 1, launch 1"]
    assert page.texts(".sides .place") == ["22", "10", "23", "25", "8"]
    assert page.texts(".sites h3")[0].endswith("in launch 1 on stream 1")
    assert "aclrtRecordEvent" not in page.texts(".fix")[0]
    assert page.shows_after_scrolling_down(".sides", ".access .label, .access .place")

    page.open("false_sharing")
    assert page.texts(".bytes p span") == [
        "the cache line", "64 bytes at [0, 64)", "write by store on aiv1, pipe S", "4 bytes at [4, 8)",
        "write by store on aiv0, pipe S", "4 bytes at [0, 4)"]
    assert page.shows_after_scrolling_down(".bytes", ".bar, span")

    page.open("wrong_pipe")
    assert page.texts(".pipes .wide b") == ["aiv0", "aiv1"]
    assert page.shows_after_scrolling_down(".pipes", ".access .label, .access .place")


def check_links(page, other_run):
    page.open("tail_tile")
    link = "#" + page.address().split("&")[-1]
    page.open("false_sharing")
    page.paste_address(link)
    assert page.place() == "tail_tile_overruns_gm.asc:12:5" and len(page.texts("#list li")) == 6
    page.open("double_buffer")
    absent = "#" + page.address().split("&")[-1]
    page = Page(page.browser, other_run, link)
    assert page.place() == "tail_tile_overruns_gm.asc:12:5"
    for address in absent, "#finding-2":
        page.paste_address(address)
        assert page.texts("main h2")[0].startswith(MISSING) and page.address() == address
    page.paste_address("#kind=race")
    assert page.texts("main h2") == ["No finding matches the filters."]


def check_filters(page):
    for words in "warning", "tail_tile_overruns_gm.asc:12:5", "/build/tail_tile_overruns_gm.asc:12:5:":
        page.open(words)
    page.paste_address("#search=case.h:25")
    assert page.texts("#count") == ["3 of 6 findings"]
    page.find("#kind [value=race]").click()
    Select(page.find("#kernel")).select_by_value("copy")

    def leave_and_come_back():
        page.browser.get("about:blank")
        page.browser.back()

    for step in leave_and_come_back, page.browser.refresh:
        step()
        assert page.each("#kind :checked, #search, #kernel", "node.value") == ["race", "case.h:25", "copy"]
        assert page.texts("#list code") == ["streams.asc:8"]


def check_copying(page):
    page.press("/", "double_buffer", Keys.ENTER, Keys.TAB, Keys.ENTER)
    WebDriverWait(page.browser, 30, 0.02).until(lambda _: page.texts(".copy") == ["Copied"])
    page.press("/", Keys.CONTROL + "a", Keys.CONTROL + "v")
    assert page.each("#search", "node.value") == [
        "set_flag(PIPE_MTE3, PIPE_V, EVENT_ID2); wait_flag(PIPE_MTE3, PIPE_V, EVENT_ID2);"]


def check_all_known(page):
    assert page.texts("main h2")[0].startswith("No new findings") and "No new findings" in page.browser.title
    assert page.texts("#list .badge") == ["in the baseline"] * 6
    for words, picture in ("double_buffer", ".pipes"), ("streams.asc", ".sides"):
        page.open(words)
        assert page.texts("main .badge") == ["in the baseline"]
        assert page.shows_after_scrolling_down(picture, ".access .label")


def check_some_known(page):
    assert page.each("#list li", "node.querySelector('.badge') !== null") == [False] * 4 + [True] * 2
    Select(page.find("#state")).select_by_value("new")
    assert page.texts("#count") == ["4 of 6 findings"] and page.texts(".badge") == []


def check_diagrams_and_keys(page):
    assert page.texts(".lanes .names b") == ["MTE2", "V", "MTE3"]
    assert page.texts(".access .label") == ["vadd", "copy_ubuf_to_gm"]
    assert page.texts(".sync .label") == ["set_flag MTE2→V #0", "wait_flag MTE2→V #0"]
    assert (len(page.texts(".flag")), len(page.texts(".missing"))) == (1, 1)
    page.press(Keys.DOWN)
    assert "vector_dup(UB(float, 192 * 1024 - 128)" in page.texts("main pre")[0]
    page.press("/", "set_vector_mask")
    assert page.texts("#count") == ["1 of 3 findings"] and page.texts("main b")[0] == "warning: state-leak"
    light = page.each("body", "getComputedStyle(node).background")
    page.find("#theme").send_keys(Keys.ENTER)
    assert page.each("body", "getComputedStyle(node).background") != light


def check_awkward_text(page, name):
    page.press("j")
    assert f"{name} (2)" in page.texts("#kernel option") and name in page.texts("main pre")[0]
    assert page.texts("main .frame code")[0].startswith(f"{name}.asc:")
    Select(page.find("#kernel")).select_by_index(1)
    page.browser.refresh()
    assert page.texts("#count") == ["2 of 3 findings"] and len(page.texts("script")) == 2


def check_distant_accesses(page):
    assert page.texts(".access .label") == ["copy_gm_to_ubuf", "copy_ubuf_to_gm"]
    assert "⋮ 80 instructions not shown" in page.texts(".lanes li")


def check_early_free(page):
    page.open("use-after-free")
    assert page.texts(".sides .label") == ["launch copy", "copy_ubuf_to_gm", "aclrtFree"]


def check_many_findings(page):
    """Their lines are equal in pairs, and so are their fingerprints."""
    assert page.texts("#count") == ["1,000 of 1,000 findings"]
    page.press(Keys.END)
    assert page.shows("#list [aria-selected=true]")
    page.browser.refresh()
    assert page.place() == "kernel.asc:1002:1" and page.texts(".offending span")[0] == "undefined"


def check_coverage(page):
    assert page.texts("#coverage summary") == [
        "Kernels ran 2 of 3 lines, 1 of 2 branches and 1 of 1 function"]
    assert page.texts("#coverage td") == ["3", "took 1 of 2 branches", "if (gm[0] > 1)",
                                          "4", "never ran", "gm[1] = 0;  // <b>"]
    assert page.shows("#coverage td") and page.shows("main h2")


def test_page(browser, faults, awkward, work):
    def resize(width, height):
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def report(name, *dumps_and_options):
        work.check(*dumps_and_options, "--report", f"html:{name}.html", "--report", f"json:{name}.json")
        return work.folder / f"{name}.html"

    def page_of_checkout(checkout):
        return Page(browser, work.write(f"{checkout.folder.name}.html", checkout.render("html")))

    def page_of_run(name, source):
        work.sanitize(source, options=["--strict-init", "--report", f"html:{name}.html"])
        return Page(browser, work.folder / f"{name}.html")

    for source in PROGRAMS:
        work.sanitize(source, "-O2", options=["--dump", f"dumps/{source.stem}.npurec"])
    work.run("true", "--dump", "idle.npurec")
    whole = report("whole", "dumps", "idle.npurec")
    part = report("part", "dumps/tail_tile_overruns_gm.npurec", "dumps/false_sharing.npurec")
    all_known = report("all_known", "dumps", "--baseline", "whole.json")
    some_known = report("some_known", "dumps", "--baseline", "part.json")
    work.sanitize(kernel_program("if (gm[0] > 1)\n  gm[1] = 0;  // <b>"),
                  options=["--coverage", "counts.info", "--report", "html:counts.html"])
    for size in LAPTOP, TABLET, PHONE, DESKTOP:
        resize(*size)
        page = Page(browser, whole)
        check_first_screen(page)
        check_pictures(page)
        if size in (PHONE, DESKTOP):
            check_filters(page)
            check_links(page, part)
            check_copying(Page(browser, whole))
            check_all_known(Page(browser, all_known))
            check_some_known(Page(browser, some_known))
            check_coverage(Page(browser, work.folder / "counts.html"))

    check_diagrams_and_keys(page_of_checkout(faults))
    check_awkward_text(page_of_checkout(awkward), awkward.name)
    check_distant_accesses(page_of_run("distant", kernel_program("""
        load(UB(float, 0), gm, 64);
        for (int i = 0; i < 100; ++i) pipe_barrier(PIPE_V);
        store(gm + 64, UB(float, 0), 64);""")))
    work.run(work.build(PROGRAMS[-1], "-O2"), "--report", "html:freed.html", arguments=["freed"])
    check_early_free(Page(browser, work.folder / "freed.html"))
    read = "copy_ubuf_to_gm(gm, UB(float, {}), 0, 1, 1, 0, 0); pipe_barrier(PIPE_MTE3);"
    reads = "\n".join(read.format(32 * (i // 2)) for i in range(1000))
    check_many_findings(page_of_run("many", kernel_program(reads)))
    # A script error, and any fetch that the page's policy refused, would be here.
    assert browser.get_log("browser") == []
