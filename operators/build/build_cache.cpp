#include "operators/build/build_cache.h"

#include <fcntl.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include "driver/library/cache_folder.h"

namespace npusan::op {
namespace {

std::string hashOf(StringRef text) { return fmt::format("{:016x}", llvm::xxh3_64bits(text)); }

// Empty if another process has pruned it.
std::string bytesOfCached(const fs::path& file) try { return readFile(file); } catch (const UsageError&) {
  return "";
}

// The cache drops first what was used longest ago.
bool touch(const fs::path& file) {
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  return utimensat(AT_FDCWD, file.c_str(), times, 0) == 0;
}

i64 nanosecondsOf(timespec time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

i64 nanosecondsNow() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return nanosecondsOf(now);
}

// No program can set this time back. One in the future comes from another machine's clock.
bool hasChangedSince(const std::string& file, i64 time) {
  struct stat status{};
  return stat(file.c_str(), &status) != 0 ||
         (nanosecondsOf(status.st_ctim) > time && nanosecondsOf(status.st_ctim) <= nanosecondsNow());
}

// A rule for Make, with its spaces, hashes and dollars escaped.
Words prerequisitesOf(StringRef rule, const fs::path& folder) {
  Words files(1);
  rule = rule.split(": ").second;
  for (size_t at = 0; at < rule.size(); ++at) {
    const StringRef pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (rule[at] == ' ' || rule[at] == '\n' || pair == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  // A step's salt stands for what lies in its own folder.
  std::erase_if(files, [](StringRef file) { return file.empty() || file.starts_with("/proc/"); });
  for (std::string& file : files) file = folder / file;
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

std::set<fs::path> includeFoldersOf(const Step& step) {
  std::set<fs::path> folders;
  for (size_t at = 0; at + 1 < step.command.size(); ++at) {
    StringRef word = step.command[at];
    if ((word.consume_front("-I") || word.consume_front("-isystem") || word.consume_front("-iquote")) &&
        !word.starts_with("/proc/"))
      folders.insert(step.folder / (word.empty() ? step.command[at + 1] : word.str()));
  }
  return folders;
}

Words namesProbedIn(StringRef source) {
  Words names;
  for (const StringRef rest : llvm::drop_begin(llvm::split(source, "__has_include"))) {
    if (const StringRef quoted = rest.ltrim(" \t("); quoted.starts_with('"') || quoted.starts_with('<'))
      names.push_back(quoted.slice(1, quoted.find_first_of("\">\n", 1)).str());
  }
  return names;
}

}  // namespace

BuildCache::BuildCache() : folder_(driver::cacheFolder()), start_(nanosecondsNow()) {}

// Only such names are pruned.
fs::path BuildCache::pathOf(StringRef hash, std::string_view suffix) const {
  return folder_ / fmt::format("llvmcache-{}{}", hash.str(), suffix);
}

std::string BuildCache::keyOf(const Step& step) const {
  const fs::path program = step.command.front();
  Words facts = step.command;
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    facts.emplace_back(value != nullptr ? value : "");
  }
  facts.push_back(fmt::format("{} {} {}", fs::file_size(program),
                              fs::last_write_time(program).time_since_epoch().count(), step.salt));
  return hashOf(llvm::join(facts, StringRef("\0", 1)));
}

bool BuildCache::isWhole(const fs::path& file, StringRef hash) {
  if (!touch(file) || (!used_.contains(file) && hashOf(bytesOfCached(file)) != hash)) return false;
  used_.insert(file);
  return true;
}

const BuildCache::Input& BuildCache::inputAt(const std::string& file) {
  const auto [known, added] = inputs_.try_emplace(file);
  if (added && isRegularFile(file)) {
    const std::string text = readFile(file);
    known->second = {hashOf(text), namesProbedIn(text)};
  }
  return known->second;
}

// A new header may hide one that was read, or answer a __has_include. So these count too: the files that a
// searched folder has under any name by which the step could have asked for one.
Words BuildCache::namesakesOf(const Words& read, const Step& step) {
  const std::set<fs::path> named = includeFoldersOf(step);
  std::set<fs::path> folders = named;
  for (const StringRef file : read) folders.insert(file.rsplit('/').first.str());
  folders.erase(folder_);
  std::multimap<StringRef, const fs::path*> holders;
  for (const fs::path& folder : folders) {
    const auto [listing, added] = listings_.try_emplace(folder);
    for (const fs::path& entry : added ? entriesOf(folder) : std::vector<fs::path>())
      listing->second.push_back(entry.filename());
    for (const std::string& name : listing->second) holders.emplace(name, &folder);
  }
  for (const fs::path& folder : named) holders.emplace("..", &folder);
  std::set<std::string> namesakes;
  const auto lookFor = [&](StringRef name) {
    for (const auto& [first, folder] : llvm::make_range(holders.equal_range(name.split('/').first))) {
      if (const std::string file = fmt::format("{}/{}", folder->native(), name.str()); isRegularFile(file))
        namesakes.insert(file);
    }
  };
  for (const std::string& file : read) {
    // The compiler reaches the standard library through many a "..", which no source has written.
    const std::string path = file.starts_with("/usr/") ? fs::path(file).lexically_normal().native() : file;
    for (StringRef name = path; !(name = name.split('/').second).empty();) lookFor(name);
    llvm::for_each(inputAt(file).probed, lookFor);
  }
  return {namesakes.begin(), namesakes.end()};
}

fs::path BuildCache::entryFor(const Step& step, const Words& read, const Words& namesakes) {
  std::string state = keyOf(step) + llvm::join(namesakes, "\n");
  for (const std::string& file : read) state += fmt::format("\n{} {}", file, inputAt(file).hash);
  return pathOf(hashOf(state), ".made");
}

fs::path BuildCache::productOf(const Step& step) {
  const fs::path list = pathOf(keyOf(step), ".read");
  if (!touch(list)) return {};
  const Words read = partsOf(bytesOfCached(list), '\n');
  const fs::path entry = entryFor(step, read, namesakesOf(read, step));
  const std::string hash = touch(entry) ? bytesOfCached(entry) : "";
  return isWhole(pathOf(hash, step.suffix), hash) ? pathOf(hash, step.suffix) : fs::path();
}

fs::path BuildCache::draftFor(const Step& step) const {
  return draftNameFor(pathOf(keyOf(step))) += step.suffix;
}

fs::path BuildCache::keep(const Step& step, const fs::path& draft, StringRef rule) {
  const std::string hash = hashOf(readFile(draft));
  const fs::path product = pathOf(hash, step.suffix);
  fs::rename(draft, product);
  used_.insert(product);
  const Words read = prerequisitesOf(rule, step.folder);
  const Words namesakes = namesakesOf(read, step);
  const fs::path entry = entryFor(step, read, namesakes);
  // The product may hold either text of a file that has been edited meanwhile. A file that seems to be
  // missing has a name that a rule cannot spell.
  if (llvm::none_of(llvm::concat<const std::string>(read, namesakes), [this](const std::string& file) {
        return !file.starts_with(folder_.native() + '/') && hasChangedSince(file, start_);
      })) {
    writeWhole(entry, hash);
    writeWhole(pathOf(keyOf(step), ".read"), llvm::join(read, "\n"));
  }
  return product;
}

fs::path BuildCache::fileWith(StringRef text, std::string_view suffix) {
  const fs::path file = pathOf(hashOf(text), suffix);
  if (!isWhole(file, hashOf(text))) writeWhole(file, text);
  used_.insert(file);
  return file;
}

void BuildCache::renew() const { llvm::for_each(used_, touch); }

}  // namespace npusan::op
