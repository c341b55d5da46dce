"""The HTML report in headless Chromium. One test visits every page, so that one browser starts."""

from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from tools import CASES, kernel_program


class Page:
    def __init__(self, browser, path):
        self.browser = browser
        browser.get(path.as_uri())

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)

    def background(self):
        return self.browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color")


def check_diagrams_and_keys(page):
    assert page.texts(".lanes .heading") == ["aiv2 MTE2", "aiv2 V", "aiv2 MTE3"]
    assert page.texts(".access text") == ["vadd", "copy_ubuf_to_gm"]
    assert page.texts(".sync text") == ["set_flag MTE2→V #0", "wait_flag MTE2→V #0"]
    assert (len(page.texts(".flag")), len(page.texts(".missing"))) == (1, 1)
    page.press(Keys.DOWN)
    assert page.texts(".bytes .error") == ["out of bounds", "128 bytes"]
    assert "vector_dup(UB(float, 192 * 1024 - 128)" in page.texts("main pre")[0]
    page.press("/", "set_vector_mask")
    assert page.texts("#count") == ["1 of 3 findings"] and page.texts("main b")[0] == "warning: state-leak"
    page.press("zzz")
    assert page.texts("main h2") == ["No finding matches the filters."]
    light = page.background()
    page.browser.find_element(By.ID, "theme").send_keys(Keys.ENTER)
    assert page.background() != light


def check_awkward_text(page, name):
    page.press("j")
    assert name in page.texts("#kernel option") and name in page.texts("main pre")[0]
    assert page.texts("main .frame code")[0].startswith(f"{name}.asc:")
    assert len(page.texts("script")) == 2


def check_distant_accesses(page):
    assert page.texts(".access text") == ["copy_gm_to_ubuf", "copy_ubuf_to_gm"]
    assert any("80 instructions not shown" in text for text in page.texts(".lanes text"))


def check_two_cores(page):
    assert len({lane.split()[0] for lane in page.texts(".lanes .heading")}) == 2
    assert len(page.texts(".access")) == 2


def check_many_findings(page):
    assert page.texts("#count") == ["1,000 of 1,000 findings"]
    page.press(Keys.END)
    assert page.texts("main .frame code") == ["kernel.asc:1002"]
    assert page.texts(".bytes .error")[0] == "undefined"


def test_page(browser, faults, awkward, work):
    def page_of_checkout(checkout):
        return Page(browser, work.write(f"{checkout.folder.name}.html", checkout.render("html")))

    def page_of_run(name, source):
        work.sanitize(source, options=["--strict-init", "--report", f"html:{name}.html"])
        return Page(browser, work.folder / f"{name}.html")

    check_diagrams_and_keys(page_of_checkout(faults))
    check_awkward_text(page_of_checkout(awkward), awkward.name)
    check_distant_accesses(page_of_run("distant", kernel_program("""
        load(UB(float, 0), gm, 64);
        for (int i = 0; i < 100; ++i) pipe_barrier(PIPE_V);
        store(gm + 64, UB(float, 0), 64);""")))
    check_two_cores(page_of_run("cores", CASES / "ordering/cross_core_signal_on_wrong_pipe.asc"))
    reads = "\n".join(f"copy_ubuf_to_gm(gm, UB(float, {32 * i}), 0, 1, 1, 0, 0); pipe_barrier(PIPE_MTE3);"
                      for i in range(1000))
    check_many_findings(page_of_run("many", kernel_program(reads)))
    # A script error, and any fetch that the page's policy refused, would be here.
    assert browser.get_log("browser") == []
