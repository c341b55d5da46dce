#include "host_analyzer/findings/diagnostics/races.h"

#include <fmt/ranges.h>

#include "host_analyzer/findings/diagnostics/phrases.h"

namespace npusan::fault {
namespace {

std::string_view textOf(Assumption assumption) {
  switch (assumption) {
    case Assumption::None: break;
    case Assumption::MixedAtomics:
      return "atomic updates of different type or operation give a result that depends on their order";
    case Assumption::DataBarrierIsNoFlag: return "dsb stands in for a flag from S only if it covers UB";
    case Assumption::ScalarLoadOvertaken:
      return "a scalar load can be overtaken even after its value has been used";
    case Assumption::L1WritesOutOfOrder: return "two MTE2 writes to L1 can finish out of order";
    case Assumption::SmallMad:
      return "a mad orders the next accumulation only if (m/16)*(n/16), rounded down, is at least 10";
    case Assumption::VirtualFlag: return "hset_flag and hwait_flag with v=1 order nothing";
    case Assumption::VectorReadOvertaken:
      return "a vector instruction can write before the one ahead of it has ended, as the vendor's documents "
             "allow";
    case Assumption::StreamsOfFunction:
      return "only mem_bar, a value that passes between them or a shared register orders two accesses of a "
             "vector "
             "function, and the compiler gives different variables different registers";
  }
  return "";
}

std::string adviseSync(const Sync& sync, bool inLibraryTerms, const Frame& before) {
  const std::vector<std::string> code = codeOf(sync, inLibraryTerms ? Dialect::AscendC : Dialect::Intrinsics);
  return fmt::format("insert `{}` before {}", fmt::join(code, " "), lineOf(before));
}

std::string textOf(const CureInsideCore& cure) {
  if (!cure.mutex) return adviseSync({cure.from, cure.to, cure.eventId}, cure.inLibraryTerms, cure.before);
  const std::string place = lineOf(cure.before);
  const MutexCure& mutex = *cure.mutex;
  const auto call = [&mutex](bool unlocks, Pipe pipe) {
    if (mutex.api == Dialect::C)
      return fmt::format("asc_{}(PIPE_{}, {});", unlocks ? "unlock" : "lock", nameOf(pipe), mutex.id);
    return mutex.api == Dialect::AscendC
               ? fmt::format("AscendC::Mutex::{}<PIPE_{}>({});", unlocks ? "Unlock" : "Lock", nameOf(pipe),
                             mutex.id)
               : fmt::format("{}(PIPE_{}, {}, false);", unlocks ? "rls_buf" : "get_buf", nameOf(pipe),
                             mutex.id);
  };
  switch (mutex.step) {
    case MutexCure::Step::Share:
      return fmt::format("lock the mutex that {} locks at {}: put `{}` before {} and `{}` after it",
                         nameOf(cure.from), lineOf(mutex.lock), call(false, cure.to), place,
                         call(true, cure.to));
    case MutexCure::Step::Block:
      return fmt::format("make the lock of mutex {} at {} block, and its unlock too", mutex.id,
                         lineOf(mutex.lock));
    case MutexCure::Step::Add: break;
  }
  return fmt::format("insert `{} {} {} {}` before {}", call(false, cure.from), call(true, cure.from),
                     call(false, cure.to), call(true, cure.to), place);
}

std::string textOf(const CureBetweenCores& cure) {
  const std::string_view pipe = nameOf(cure.sendersAccess);
  switch (cure.lack) {
    case CureBetweenCores::Lack::WaitOnOtherPipe:
      return fmt::format("{0} waits for {1} on pipe {2} only, which does not hold back {3}: wait on PIPE_{3}",
                         cure.receiver, cure.sender, nameOf(cure.otherPipe), nameOf(cure.receiversAccess));
    case CureBetweenCores::Lack::SignalOnOtherPipe:
      return fmt::format("the signal from {} covers pipe {} only, and its access is on {}: {}", cure.sender,
                         nameOf(cure.otherPipe), pipe,
                         cure.sendersAccess == Pipe::S || cure.otherPipe == Pipe::S
                             ? "put a PIPE_ALL barrier before the signal"
                             : fmt::format("signal on PIPE_{}", pipe));
    case CureBetweenCores::Lack::SignalTooEarly:
      return fmt::format(
          "the last signal from {} that {} waits for does not come after this access on {}: signal after it, "
          "and wait before {}",
          cure.sender, cure.receiver, pipe, lineOf(cure.receiversLine));
    case CureBetweenCores::Lack::NoSignal: break;
  }
  return fmt::format("no signal from {} reaches {}: synchronise them, or give each core bytes of its own{}",
                     cure.sender, cure.receiver,
                     cure.couldAccumulate ? ", or accumulate in atomic mode" : "");
}

std::string adviseDcci(const Stacks& stacks, const FindingSite& site, std::string_view side) {
  return fmt::format("call {} on that line {} {}",
                     stacks.top(site.stack).library ? "DataCacheCleanAndInvalid" : "dcci", side,
                     lineOf(stacks.top(stacks.userPart(site.stack))));
}

}  // namespace

Finding describe(const Race& fault) {
  const auto place = [&fault](const FindingSite& side) {
    return fault.later.core == fault.earlier.core ? side.pipe : side.core;
  };
  const std::string bytes =
      describeBytes(fault.object, fault.bytes) + (fault.tensor.empty() ? "" : " of " + fault.tensor);
  Finding finding{
      .kind = fault.kKind,
      .message = fmt::format("{} on {} {} {}, which {} on {} {}, and nothing orders the two",
                             fault.later.instruction, place(fault.later), verbOf(fault.laterMode), bytes,
                             fault.earlier.instruction, place(fault.earlier), verbOf(fault.earlierMode)),
      .sites = {fault.later, fault.earlier},
      .assumption = std::string(textOf(fault.assumption))};
  if (fault.assumption == Assumption::MixedAtomics) finding.severity = Severity::warning;
  return at(fault.object, fault.bytes, std::move(finding));
}

Finding describe(const RaceInFunction& fault) {
  Finding finding = describe(fault.race);
  finding.fix = adviseSync(fault.missing.sync, fault.missing.inLibraryTerms, fault.before);
  finding.causes.own = {fault.missing};
  return finding;
}

Finding describe(const ResultReadEarly& fault) {
  return {.kind = fault.kKind,
          .message = fmt::format("{} on S reads the register that {} on V fills, and nothing orders the two",
                                 fault.read.instruction, fault.write.instruction),
          .sites = {fault.read, fault.write},
          .fix = adviseSync({Pipe::V, Pipe::S, 0}, fault.missing.inLibraryTerms, fault.readersLine),
          .causes = {.own = {fault.missing}}};
}

std::string describeCures(std::span<const CureInsideCore> insideCore,
                          const std::optional<CureBetweenCores>& betweenCores) {
  std::vector<std::string> steps;
  for (const CureInsideCore& cure : insideCore) steps.push_back(textOf(cure));
  if (betweenCores) steps.push_back(textOf(*betweenCores));
  return fmt::format("{}", fmt::join(steps, "; also, "));
}

Finding describe(const StaleNdDma& fault) {
  return at(
      fault.allocation, fault.bytes,
      {.kind = fault.kKind,
       .message = fmt::format("{} on {} reads {} through its cache, which may be older than the write by {}",
                              fault.read.instruction, fault.read.core, describeRange(Space::GM, fault.bytes),
                              fault.write.core),
       .sites = {fault.read, fault.write},
       .fix = fmt::format("call {} before {}",
                          fault.stacks.top(fault.read.stack).library ? "NdDmaDci" : "nd_dma_dci",
                          lineOf(fault.stacks.top(fault.stacks.userPart(fault.read.stack))))});
}

Finding describe(const DroppedStore& fault) {
  const FindingSite& store = fault.store;
  const bool atEnd = !fault.dropper.execution;
  return at(fault.allocation, {fault.line, fault.line + kCacheLineBytes},
            {.kind = fault.kKind,
             .message = fmt::format("{} on {} writes {} through the data cache, which {} drops "
                                    "without writing it back",
                                    store.instruction, store.core, describeRange(Space::GM, *store.bytes),
                                    atEnd ? "this kernel's end" : fault.dropper.instruction),
             .sites = {store, fault.dropper},
             .fix = adviseDcci(fault.stacks, store, "after") +
                    (atEnd ? ", or build without --cce-no-dcache-flush" : "")});
}

Finding describe(const CacheHazard& fault) {
  const FindingSite& access = fault.access;
  const std::string action = fmt::format("{} on {} {} {}", access.instruction, access.core,
                                         verbOf(fault.mode), describeRange(Space::GM, *access.bytes));
  const std::string writer = fault.writersTask.empty() ? fault.write.core
                             : fault.write.execution
                                 ? fmt::format("{} in {}", fault.write.core, fault.writersTask)
                                 : fault.writersTask;
  Finding finding{fault.kKind, "", {access, fault.write}};
  switch (fault.hazard) {
    case Hazard::NotWrittenBack:
      finding.message =
          fmt::format("{} while a scalar store to it may still be in the data cache of {}", action, writer);
      finding.fix =
          adviseDcci(fault.stacks, fault.write, "after") + ", and before the synchronisation that follows it";
      break;
    case Hazard::FalseSharing:
      finding.message = fmt::format(
          "{}, in a 64-byte cache line of which {} writes other bytes: writing the line back can undo one of "
          "the two",
          action, writer);
      finding.fix =
          "give each writer whole 64-byte lines, or store with st_dev (WriteGmByPassDCache) or a padded copy";
      break;
    case Hazard::NotInvalidated:
      finding.message =
          fmt::format("{} through a cached line that may be older than the write by {}", action, writer);
      finding.fix = adviseDcci(fault.stacks, access, "before");
      break;
    case Hazard::StaleWriteBack:
      finding.message = fmt::format(
          "{} into a cached line that may be older than the write by {}, which writing it back would undo",
          action, writer);
      finding.fix = adviseDcci(fault.stacks, access, "before");
      break;
  }
  return at(fault.allocation, {fault.line, fault.line + kCacheLineBytes}, std::move(finding));
}

}  // namespace npusan::fault
