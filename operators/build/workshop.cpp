#include "operators/build/workshop.h"

#include <fcntl.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/xxhash.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "driver/library/cache_folder.h"
#include "driver/library/library.h"

namespace npusan::op {
namespace {

constexpr const char* kTilingLibrary = "lib64/libnpusan_host.so";

std::string hashOf(StringRef text) { return fmt::format("{:016x}", llvm::xxh3_64bits(text)); }

// A rule for Make, with its spaces, hashes and dollars escaped.
Words prerequisitesOf(StringRef rule) {
  Words files(1);
  rule = rule.split(": ").second;
  for (size_t at = 0; at < rule.size(); ++at) {
    const StringRef pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (llvm::isSpace(rule[at]) || pair == "\\\n") {
      files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  // A step's salt stands for what lies in its own folder.
  std::erase_if(files, [](StringRef file) { return file.empty() || file.starts_with("/proc/"); });
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

std::string identityOf(const fs::path& compiler) {
  return fmt::format("{} {}", fs::file_size(compiler),
                     fs::last_write_time(compiler).time_since_epoch().count());
}

// The cache drops first what was used longest ago.
bool touch(const fs::path& file) {
  const timespec times[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};
  return utimensat(AT_FDCWD, file.c_str(), times, 0) == 0;
}

}  // namespace

Workshop::Workshop(Target chip, fs::path scratchFolder, Words userMacros, Jobs& processes, Progress& progress)
    : target(std::move(chip)),
      scratch(std::move(scratchFolder)),
      macros(std::move(userMacros)),
      jobs(processes),
      progress_(progress),
      cache_(driver::cacheFolder()) {
  const char* home = std::getenv("ASCEND_HOME_PATH");
  if (home == nullptr || *home == '\0') {
    throw UsageError(
        "set ASCEND_HOME_PATH to a checkout of asc-devkit that has metadef, opbase and runtime beside it, or "
        "source the set_env.sh of `npusan toolkit`");
  }
  toolkit = fs::absolute(home);
  std::string said;
  if (!isRegularFile(toolkit / driver::kToolkitManifest)) {
    toolkit = cache_ / ("toolkit-" + hashOf(toolkit.native() + installed.prefix.native()));
    const Finished laid = jobs.run({installed.prefix / "libexec/npusan-toolkit", toolkit});
    if (!laid.succeeded) throw UsageError(firstErrorIn(laid.output));
    said = ":\n" + StringRef(laid.output).rtrim().str();
  }
  if (!isRegularFile(toolkit / kTilingLibrary)) {
    throw UsageError(fmt::format(
        "{} has no libraries for host tiling; they are built from checkouts of asc-devkit, metadef, "
        "opbase and runtime{}",
        home, said));
  }
  toolkit = fs::canonical(toolkit);
}

std::string Workshop::hashOfFiles(const Words& files) {
  std::string hashes;
  for (const std::string& file : files) {
    const auto [known, added] = fileHashes_.try_emplace(file);
    if (added && isRegularFile(file)) known->second = llvm::xxh3_64bits(readFile(file));
    hashes += fmt::format("{} {}\n", file, known->second);
  }
  return hashOf(hashes);
}

// The stem is a file too, which lists what the last run of this step read.
fs::path Workshop::lookUp(const std::string& stem, const Step& step) {
  if (!touch(stem)) return {};
  const fs::path product = stem + "-" + hashOfFiles(partsOf(readFile(stem), '\n')) + step.suffix;
  return touch(product) ? product : fs::path();
}

fs::path Workshop::keep(const std::string& stem, const Step& step, const std::string& draft,
                        fs::file_time_type start) {
  const std::string rule = draft + ".d";
  const Words read = isRegularFile(rule) ? prerequisitesOf(readFile(rule)) : Words();
  fs::remove(rule);
  std::error_code gone;
  if (llvm::any_of(read, [&](const fs::path& file) {
        return file.parent_path() != cache_ && !file.native().starts_with(toolkit.native()) &&
               fs::last_write_time(file, gone) > start &&
               fs::last_write_time(file, gone) < fs::file_time_type::clock::now();
      }))
    return draft;  // it may hold either text of a file that has been edited meanwhile
  const fs::path product = stem + "-" + hashOfFiles(read) + step.suffix;
  fs::rename(draft, product);
  writeWhole(stem, llvm::join(read, "\n"));
  return product;
}

std::vector<Product> Workshop::build(const std::vector<Step>& steps, std::string_view what) {
  static const fs::file_time_type start = fs::file_time_type::clock::now();
  std::vector<Product> products(steps.size());
  size_t done = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    const std::string stem = cache_ / ("llvmcache-" + hashOf(identityOf(step.command.front()) +
                                                             llvm::join(step.command, "\n") + step.salt));
    if (products[i].file = lookUp(stem, step); !products[i].file.empty()) {
      ++done;
      continue;
    }
    const std::string draft = fmt::format("{}-draft{}-{}{}", stem, getpid(), i, step.suffix);
    Words command = step.command;
    llvm::append_range(command, Words{"-o", draft, "-MD", "-MT", "product", "-MF", draft + ".d"});
    jobs.start(command, step.folder, [&, i, stem, draft](const Finished& finished) {
      products[i] = {finished.succeeded ? keep(stem, steps[i], draft, start) : fs::path(), finished.output};
      ++done;
      progress_.tick([&] { return fmt::format("building {}: {} of {}", what, done, steps.size()); });
    });
  }
  jobs.awaitAll();
  return products;
}

fs::path Workshop::buildOne(const Step& step, std::string_view what) {
  const Product product = build({step}, what).front();
  if (product.file.empty())
    throw UsageError(fmt::format("cannot build {}:\n{}", what, firstErrorIn(product.messages)));
  return product.file;
}

fs::path Workshop::generate(StringRef text, std::string_view suffix) const {
  const fs::path file = cache_ / fmt::format("llvmcache-{}{}", hashOf(text), suffix);
  if (!touch(file)) writeWhole(file, text);
  return file;
}

}  // namespace npusan::op
