#include "driver/command/missing_headers.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/WithColor.h>

using namespace llvm;

namespace npusan::driver {
namespace {

struct HeaderSource {
  const char* pattern;
  const char* advice;  // follows the header's name
  bool isAscendC = false;
};

// The first that matches.
constexpr HeaderSource kHeaderSources[] = {
    {"^aclrtlaunch_",
     "is generated for a kernel by CMake's ascendc_library; link this target with that library"},
    {"^(aclnn/)?opdev/|^aclnn/(acl_meta|aclnn_base)\\.h|^op_common/",
     "is part of opbase: get https://gitcode.com/cann/opbase, and run `npusan toolkit \"$ASCEND_HOME_PATH\" "
     "--opbase FOLDER`"},
    {"^aclnnop/|(^|/)aclnn_",
     "declares a ready-made operator, whose kernel comes only as a binary for the chip; npusan runs kernels "
     "that are built from source, so leave this target out of the build"},
    {"^(register|graph|exe_graph)/",
     "is part of metadef: get https://gitcode.com/cann/metadef, and run `npusan toolkit "
     "\"$ASCEND_HOME_PATH\" --metadef FOLDER`"},
    {"^platform/",
     "is part of runtime: get https://gitcode.com/cann/runtime, and run `npusan toolkit "
     "\"$ASCEND_HOME_PATH\" --runtime FOLDER`"},
    {"^(kernel_(operator|tiling|tensor|tpipe|common|utils|basic)|(basic|adv|c|simt|tensor)_api/|tiling/|lib/"
     ").*\\.h$",
     "is part of Ascend C: get https://gitcode.com/cann/asc-devkit, and give its folder with --ascendc, to "
     "npusan-cc or to `npusan toolkit \"$ASCEND_HOME_PATH\"`",
     true},
    {"^(tikicpulib|cpu_debug_launch)\\.h",
     "belongs to the vendor's CPU mode; build in npu mode, which runs on npusan's model"},
    {"^(acl|runtime|hccl|mstx|profiling|driver)/|^ascend_hal",
     "is a part of the vendor's runtime that npusan lacks; leave the code that needs it out of the build"},
    {"^pto/", "is part of https://gitcode.com/cann/pto-isa: add its include folder with -I"},
    {"^(catlass|tla)/", "is part of https://gitcode.com/cann/catlass: add its include folder with -I"},
    {"", "is not a header of the vendor's toolkit that npusan knows; install it, or add its folder with -I"},
};

class HeaderAdviser : public clang::DiagnosticConsumer {
 public:
  HeaderAdviser(StringRef command, bool hasAscendC, raw_ostream& out)
      : command_(command), hasAscendC_(hasAscendC), out_(out) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level /*level*/, const clang::Diagnostic& info) override {
    if (info.getID() != clang::diag::err_pp_file_not_found) return;
    const std::string& header = info.getArgStdStr(0);
    const HeaderSource* source = find_if(kHeaderSources, [&](const HeaderSource& row) {
      return *row.pattern == '\0' || (!(row.isAscendC && hasAscendC_) && Regex(row.pattern).match(header));
    });
    WithColor::note(out_, command_) << "'" << header << "' " << source->advice << "\n";
  }

 private:
  std::string command_;
  bool hasAscendC_;
  raw_ostream& out_;
};

}  // namespace

void explainMissingHeaders(clang::DiagnosticsEngine& diagnostics, StringRef command, bool hasAscendC,
                           raw_ostream& out) {
  diagnostics.setClient(new clang::ChainedDiagnosticConsumer(
      diagnostics.takeClient(), std::make_unique<HeaderAdviser>(command, hasAscendC, out)));
}

}  // namespace npusan::driver
