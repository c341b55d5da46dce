#include "driver/command/binary_linker.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace npusan::driver {

Error linkKernelBinary(ArrayRef<const char*> arguments) {
  const ErrorOr<std::string> linker = sys::findProgramByName("ld");
  if (!linker) return createStringError("cannot find ld; install binutils");
  // A source that is compiled once for each kind of core defines its variables twice.
  SmallVector<StringRef> command = {*linker, "-r", "-z", "muldefs"};
  StringRef output = "a.out";
  for (size_t i = 0; i < arguments.size(); ++i) {
    StringRef word = arguments[i];
    if (is_contained({"-o", "--output", "-m"}, word)) {
      if (++i == arguments.size()) return createStringError(word + " needs a value");
      if (word != "-m") output = arguments[i];
    } else if (word.consume_front("--output=") || word.consume_front("-o")) {
      output = word;
    } else if (!word.starts_with("-Ttext") &&
               !is_contained({"-static", "-n", "-q", "-s", "-x", "-maicorelinux"}, word)) {
      command.push_back(word);  // the others lay out and trim an image for the chip
    }
  }
  // Builds link a file onto itself.
  SmallString<0> draft;
  sys::fs::createUniquePath(output + ".%%%%%%", draft, false);
  const FileRemover remover(draft);
  const bool isDevice = sys::fs::exists(output) && !sys::fs::is_regular_file(output);
  command.append({"-o", isDevice ? output : draft.str()});
  if (sys::ExecuteAndWait(*linker, command) != 0) {
    return createStringError("cannot link '" + output +
                             "'; each input must come from this toolkit's bisheng, with --cce-aicore-only");
  }
  return isDevice ? Error::success() : errorCodeToError(sys::fs::rename(draft, output));
}

}  // namespace npusan::driver
