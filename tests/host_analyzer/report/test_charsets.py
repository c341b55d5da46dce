"""Sources that are not in UTF-8."""

import json
import re

import pytest
from tools import NPUSAN, call

# In GBK, the second byte of 淺 is a backslash.
LINE = "  /* 越界 */ vector_dup(UB(float, 192 * 1024 - 128), 1.0f, 1, 1, 1, 8, 8);  // 太长"
SOURCE = f"""#include "case.h"
__global__ __vector__ void k() {{
{LINE}
}}
int main() {{
  Device device;
#ifdef CONVERTED
  std::puts("淺");
#endif
  k<<<1, nullptr, device.stream>>>();
}}
"""


def reports_of(work, encoding, *flags):
    source = work.write_bytes("kernel.asc", SOURCE.encode(encoding))
    output = work.run(work.build(source, *flags), "--dump", "run.npurec").stdout
    formats = "text", "json", "sarif", "junit", "html", "github", "markdown", "suppressions"
    reports = {format: call(NPUSAN, "check", "run.npurec", "--report", format, cwd=work.folder).stdout
               for format in formats}
    # GitHub's hash is of the file as it is saved.
    return output, reports | {"sarif": re.sub(r'(?<=LineHash": ")[^"]+', "", reports["sarif"])}


def test_gbk_is_reported_as_its_twin_in_utf8_is(work):
    output, reports = reports_of(work, "gbk", "-finput-charset=GBK", "-DCONVERTED")
    assert output == "淺\n"
    assert reports == reports_of(work, "utf-8", "-finput-charset=utf-8", "-DCONVERTED")[1]
    assert f"    3 | {LINE}\n          | {' ' * len('  /* 1122 */ ')}^~~" in reports["text"]
    assert f"line=3,col={LINE.index('vector_dup') + 1}," in reports["github"]


def test_without_the_option_line_and_column_still_point_at_the_call(work):
    _, reports = reports_of(work, "gbk")
    (frame,) = json.loads(reports["json"])["findings"][0]["sites"][0]["stack"]
    assert (frame["line"], frame["column"]) == (3, LINE.encode("gbk").index(b"vector_dup") + 1)
    line, caret = re.search(r"^(.*\*/ vector_dup.*)\n(.*)", reports["text"], re.M).groups()
    assert caret.index("^") == line.index("vector_dup")
    place = json.loads(reports["sarif"])["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    column = place["region"]["startColumn"]
    assert place["contextRegion"]["snippet"]["text"][column - 1:].startswith("vector_dup")
    assert f"line=3,col={column}," in reports["github"]


@pytest.mark.parametrize("charset, status, message", [
    ("GBK", 1, "other.h:2:2: error: this line is not in GBK, which -finput-charset names"),
    ("no-such", 2, "-finput-charset=no-such: this charset is unknown"),
])
def test_a_wrong_charset_is_named(work, charset, status, message):
    work.write("other.h", "int a;\n// 中\n")
    work.write("main.c", '#include "other.h"\n')
    done = work.compile(f"-finput-charset={charset}", "-c", "main.c")
    assert done.returncode == status and message in done.stderr


def test_preprocessed_text_is_not_converted_twice(work):
    work.write_bytes("main.c", 'char text[] = "中";\n'.encode("gbk"))
    done = work.compile("-finput-charset=GBK", "-save-temps", "-c", "-xc", "main.c")
    assert done.returncode == 0 and "中".encode() in (work.folder / "main.o").read_bytes()
