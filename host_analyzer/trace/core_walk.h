// Where one core stands in its records. Replay pays for this at every record, so all of it is inline.
#pragma once

#include "host_analyzer/base/actor.h"
#include "host_analyzer/trace/program.h"
#include "recorder/records/scalar.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

// `actor` is the same object in every call. It starts with only its core set.
class CoreWalk {
 public:
  explicit CoreWalk(Program& program) : program_(&program) {}

  // Makes `actor` the record with this head. Records of unknown kinds are not counted.
  [[gnu::always_inline]] const InstructionInfo& advance(Actor& actor, const RecordHead& head) {
    if (++actor.epoch == 0) throw MalformedData("a core has more than 2^32 records in one launch");
    const InstructionInfo& instruction = program_->instruction(head.opcode);
    const Program::Site site = program_->siteAt(head.pc);
    actor.stack = calls_.empty() ? site.stack : program_->stacks().concatenate(calls_.back(), site.stack);
    actor.traits = site.traits;
    actor.opcode = head.opcode;
    actor.pipe = instruction.pipe;
    return instruction;
  }

  // Then takes in its fields, which may name its pipe, or enter or leave a call.
  template <class Family>
  [[gnu::always_inline]] void follow(Actor& actor, const Family& record) {
    actor.pipe = pipeOf(record, actor.pipe);
  }
  void follow(Actor& actor, const CallFrame& frame) {
    if (frame.entering) {
      calls_.push_back(actor.stack);
    } else if (!calls_.empty()) {
      calls_.pop_back();
    }
  }
  void follow(Actor& /*actor*/, const VectorFunction& function) { inFunction_ = function.entering; }
  // A vector function has a scalar unit of its own.
  // NOLINTNEXTLINE(readability-make-member-function-const): it would then lose to the template
  [[gnu::always_inline]] void follow(Actor& actor, const ScalarAccess& access) {
    if (inFunction_ && access.address.space == Space::UB) actor.pipe = Pipe::V;
  }

  bool inFunction() const { return inFunction_; }

 private:
  Program* program_;
  std::vector<StackId> calls_;  // that were not inlined
  bool inFunction_ = false;
};

}  // namespace npusan
