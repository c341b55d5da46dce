// Everything that one command writes, held against everything that it reads.
#pragma once

#include <list>
#include <map>
#include <set>

#include "host_analyzer/output/output_file.h"

namespace npusan {

// Name the inputs first, then add the outputs, then open(). Until then no file is changed, and a name that
// would cost the user a file throws UsageError.
class Outputs {
 public:
  Outputs() = default;
  // For a run, whose program and arguments are inputs. Other programs are given the `sharedNames` too.
  Outputs(const std::vector<std::string>& command, std::set<std::string> sharedNames);

  // `role` is such as "the baseline".
  void protect(const std::string& path, std::string_view role);

  // `%p` in the name is the process id, and `-` is standard output.
  OutputFile& add(const std::string& name, std::string_view kind);
  // A file that is not npusan's own, and so is only appended to.
  OutputFile& addLog(const std::string& name, std::string_view kind);

  // Throws if one cannot be written. Withdraws the files of an earlier run, but for dumps, and for baselines
  // and suppressions if a program is to run, which may read them.
  void open();
  // For a process that ends without its destructors, and has written nothing.
  void abandon();

 private:
  void noteInput(const std::string& path, std::string_view role);
  void refuseClash(const Destination& destination, std::string_view kind) const;

  std::map<FileId, std::string> inputs_;  // what each is
  std::set<std::string> sharedNames_;
  std::string command_;
  std::list<OutputFile> files_;
};

}  // namespace npusan
