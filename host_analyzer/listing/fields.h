// The fields of records and chunks as JSON, under the names that their declarations give them.
#pragma once

#include "host_analyzer/report/json.h"
#include "host_analyzer/trace/program.h"
#include "recorder/dump/any_record.h"

namespace npusan {

struct Stored;

struct Listing {
  std::string_view family;
  Json fields;
  StackId stack = kNoStack;  // of a chunk
};

Listing listRecord(const Record& record);

// Lists the chunks of one process.
class ChunkLister {
 public:
  explicit ChunkLister(Program& program) : program_(&program) {}

  // Nothing for the chunks that only frame others. A field that does not apply is null.
  std::optional<Listing> list(const Message& message);

 private:
  void addField(Listing& listing, const std::string& name, const Stored& field);

  Program* program_;
};

// Such as "dst=(space=UB offset=256) bursts=2". Null fields are left out.
std::string fieldsText(const Json& fields);

}  // namespace npusan
