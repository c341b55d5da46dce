// One report, timeline or dump. Outputs makes them.
#pragma once

#include "host_analyzer/output/draft.h"

namespace npusan {

// A file appears whole or not at all. What had its name before is withdrawn first, so that it cannot pass for
// this run's, and is deleted only when the new file is there.
class OutputFile {
 public:
  // `command` stands for the command line that writes it. A `shared` name is one that other programs get too.
  OutputFile(Destination destination, std::string_view kind, std::string command, bool shared)
      : destination_(std::move(destination)), kind_(kind), command_(std::move(command)), shared_(shared) {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Says where the earlier file is, if no new one has come.
  ~OutputFile();

  const Destination& destination() const { return destination_; }
  std::string_view kind() const { return kind_; }
  bool replaces() const { return destination_.way == Destination::Way::Replace; }

  // Throws if it cannot be written. Only the folder is made.
  void open();
  void withdrawEarlier();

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
  std::filesystem::path earlier_;  // where the withdrawn file is
};

}  // namespace npusan
