"""What a program says about its own source lines."""

import dump_format as page
import pytest
from tools import call

FAULT = "__global__ __vector__ void k(__gm__ float* x) { x[64] = 1;"
SOURCE = f"""{FAULT}
  copy_gm_to_ubuf( // wrapped
      (__ubuf__ float*)0, x,
      0, 1, /* blocks */ 1, 0, 0);
}}
#include "acl/acl.h"
int main() {{
  void* x;
  aclrtSetDevice(0), aclrtMalloc(&x, 256, ACL_MEM_MALLOC_HUGE_FIRST);
  k<<<1>>>((float*)x); aclrtSynchronizeDevice(); aclrtFree(x);
}}
"""


def sites_of(work, *flags):
    """Each site of src/k.asc, by its line and column."""
    work.run(work.build(work.folder / "src/k.asc", *flags), "--dump", "k.npurec")
    sites = {}
    for _, name, fields in page.read_chunks(work.folder / "k.npurec"):
        if name == "module_sites":
            table = page.read_value(page.stream_of(fields["table"]), "SiteTable")
            for i, entry in enumerate(table["entries"]):
                strings = entry["file"], entry["text"], table["statements"][i], table["mappedFiles"][i]
                sites[entry["line"], entry["column"]] = [table["strings"][index] for index in strings]
    return sites


def assert_as_written(sites, mapped=""):
    lines = SOURCE.splitlines()
    expected = {
        (1, FAULT.index("=") + 1): "x[64]=1;",
        (2, 3): "copy_gm_to_ubuf((__ubuf__ float*)0,x,0,1,1,0,0);",
        (10, lines[9].index(";")): "k<<<1>>>((float*)x);",
        (10, lines[9].index("aclrtFree") + 1): "aclrtFree(x);",
    }
    for (line, column), statement in expected.items():
        assert sites[line, column] == ["src/k.asc", lines[line - 1], statement, mapped]


@pytest.mark.parametrize("mark, end", [("\ufeff", "\r\n"), ("", "\r")], ids=["bom_crlf", "cr"])
def test_a_site_has_its_line_and_statement_however_the_file_was_saved(work, mark, end):
    work.write("src/k.asc", "").write_bytes((mark + SOURCE.replace("\n", end)).encode())
    assert_as_written(sites_of(work))


def test_a_prefix_map_changes_the_debug_information_and_not_the_sites(work):
    work.write("src/k.asc", SOURCE)
    work.write("other/k.asc", "// not what was compiled\n" * 20)
    flags = ["-g", f"-ffile-prefix-map={work.folder}=/build", f"-fdebug-prefix-map={work.folder}/src=other"]
    assert_as_written(sites_of(work, *flags), mapped="other/k.asc")
    files = call("readelf", "--string-dump=.debug_line_str", work.folder / "program").stdout
    assert "/build" in files and "other" in files and str(work.folder) not in files
