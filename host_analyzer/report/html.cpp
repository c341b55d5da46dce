// One file that needs no network: the page in page/, with the report inside it as JSON.
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

constexpr std::string_view kPage =
#include "report_page.inc"
    ;

}  // namespace

std::string renderHtml(const Verdict& verdict, const ReportOptions& options) {
  // Without a '<' nothing in the data can end its script element.
  return replaceAll(kPage, "{{report}}", replaceAll(pageData(verdict, options), "<", "\\u003c"));
}

}  // namespace npusan
