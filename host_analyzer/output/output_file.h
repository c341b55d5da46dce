// One report, timeline or dump. Outputs makes them.
#pragma once

#include <map>

#include "host_analyzer/output/draft.h"

namespace npusan {

// A file appears whole or not at all. What had its name before is withdrawn, so that it cannot pass for
// this run's. If the user may need that, it is deleted only when the new file is there.
class OutputFile {
 public:
  // `command` stands for the command line that writes it. A `shared` name is one that other programs get too.
  OutputFile(Destination destination, std::string_view kind, std::string command, bool shared)
      : destination_(std::move(destination)), kind_(kind), command_(std::move(command)), shared_(shared) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() { abandon(); }

  const Destination& destination() const { return destination_; }
  std::string_view kind() const { return kind_; }
  bool replaces() const { return destination_.way == Destination::Way::Replace; }

  // Throws if it cannot be written. Only the folder is made.
  void open();
  // Finds what earlier runs have left, which this file is to replace. The `inputs` are no part of that.
  void noteEarlier(const std::map<FileId, std::string>& inputs);
  // If this is not called, commit() or abandon() does it.
  void withdrawEarlier();
  // Says where the earlier file is, if no new one has come.
  void abandon();

  void write(std::string_view bytes);
  // Gives the file its name. The program may have removed the folder, or another run taken the name.
  void commit();

  // For a dump, which grows under its own name: publish(), then one of the next two, and commit() at its end.
  void publish();
  void restoreEarlier();
  void deleteEarlier();

  // If it replaces(). Reaches what was written, whatever has become of its name.
  std::string ownPath() const { return pathOfDescriptor(draft_->fd()); }

 private:
  bool isEarlier(const std::filesystem::path& path) const;
  std::vector<std::filesystem::path> namesLike(const std::string& start, const std::string& rest) const;
  std::vector<std::filesystem::path> markedFiles() const;
  std::vector<std::filesystem::path> filesSetAside() const;
  void setAside();
  void beginDraft();
  void republish();
  void keepOthersFile();
  void moveTo(const std::filesystem::path& path) const;
  std::filesystem::path nameWith(const std::string& mark) const;

  Destination destination_;
  std::string kind_;
  std::string command_;
  bool shared_;
  FileDescriptor stream_;  // unless it replaces()
  std::unique_ptr<Draft> draft_;
  off_t size_ = 0;
  bool published_ = false;
  // Each is held open, so that no new file can get its id.
  std::vector<FileDescriptor> earlier_;
  bool toWithdraw_ = false;
  std::filesystem::path aside_;  // where the withdrawn file is
};

}  // namespace npusan
