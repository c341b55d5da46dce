#include "driver/toolkit/host_compiler.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/library/cache_folder.h"
#include "driver/toolkit/tree.h"

namespace fs = std::filesystem;

namespace npusan::toolkit {
namespace {

using Words = std::vector<std::string>;

// A link to each folder or file that a build may read. The compiler runs among these links, so an object does
// not depend on where the checkouts are.
using View = std::vector<std::pair<fs::path, fs::path>>;

constexpr const char* kViewIncludeFolders[] = {"npusan/include",
                                               "metadef",
                                               "metadef/inc",
                                               "metadef/inc/external",
                                               "metadef/inc/external/asc",
                                               "metadef/pkg_inc",
                                               "opbase/include",
                                               "opbase/include/nnopbase",
                                               "opbase/include/op_common",
                                               "opbase/pkg_inc",
                                               "opbase/pkg_inc/op_common",
                                               "runtime/pkg_inc",
                                               "runtime/pkg_inc/base",
                                               "runtime/pkg_inc/mmpa",
                                               "runtime/pkg_inc/platform",
                                               "runtime/include/dfx",
                                               "runtime/include/dfx/base",
                                               "runtime/include/external",
                                               "ascendc",
                                               "ascendc/include",
                                               "ascendc/include/utils",
                                               "ascendc/include/utils/context",
                                               "ascendc/include/utils/tiling",
                                               "ascendc/include/utils/tiling/platform",
                                               "ascendc/impl/adv_api/tiling"};

// Stubs to link against, and what is for the AI CPU, for Windows or a part of ACL.
constexpr const char* kForeignSources = R"(/stub/|/tiling_device_|_win[._]|/acl_[^/]*$)";

// Failures that are no fault of the sources, and so no reason to go on without a library.
constexpr const char* kMishap =
    "disk full|No space left|quota exceeded|File too large|unable to execute command";

constexpr std::chrono::days kKeptUnused(7);

constexpr const char* kPrecompiled = "common.pch";

Words compilerOptions() {
  // The vendor builds with the older std::string. _OPEN_SOURCE_LLT_ leaves protobuf out of the platform.
  Words options = {"-w",
                   "-fPIC",
                   "-fno-strict-aliasing",
                   "-D_GLIBCXX_USE_CXX11_ABI=0",
                   "-D_OPEN_SOURCE_LLT_",
                   "-DNO_METADEF_ABI_COMPATIABLE",
                   "-DOS_TYPE=0",
                   "-D_GNU_SOURCE"};
  for (const char* folder : kViewIncludeFolders) options.push_back(fmt::format("-I{}", folder));
  return options;
}

void runClang(const Words& arguments, std::string_view task) {
  llvm::SmallString<128> log;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("npusan", "log", log))
    throw std::system_error(error, "cannot make a temporary file");
  const llvm::FileRemover remover(log);
  llvm::SmallVector<llvm::StringRef> command = {NPUSAN_CLANG};
  llvm::append_range(command, arguments);
  std::string reason;
  const int status = llvm::sys::ExecuteAndWait(NPUSAN_CLANG, command, std::nullopt,
                                               {std::nullopt, log.str(), log.str()}, 0, 0, &reason);
  if (status == 0) return;
  constexpr int kMostLines = 20;
  const std::string said = reason + readFile(log.c_str());
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(said).split(lines, '\n', -1, /*KeepEmpty=*/false);
  if (lines.empty()) lines.push_back("Clang could not even say why; is the disk full?");
  const auto* mishap =
      llvm::find_if(lines, [](llvm::StringRef line) { return llvm::Regex(kMishap).match(line); });
  if (status != 1 || mishap != lines.end())
    throw std::runtime_error(
        fmt::format("cannot {}: {}", task, (mishap != lines.end() ? *mishap : lines[0]).str()));
  throw BuildFailure(
      fmt::format("cannot {}:\n{}", task, llvm::join(llvm::ArrayRef(lines).take_front(kMostLines), "\n")));
}

View viewOf(const HostLibrary& library, const driver::Installation& installed, const Sources& sources) {
  View view = {{"npusan/include/graph", installed.headers / "graph"},
               {"npusan/include/securec.h", installed.headers / "securec.h"}};
  for (const std::string_view source : library.sources) {
    if (source.starts_with("npusan/")) view.emplace_back(source, installed.prefix / "share" / source);
  }
  for (const Repository& repository : repositories()) {
    if (!llvm::is_contained(library.repositories, std::string_view(repository.name))) continue;
    for (const Part& part : repository.parts)
      view.emplace_back(fs::path(repository.name) / part.folder, sources.at(repository.name) / part.folder);
  }
  if (llvm::is_contained(library.repositories, kAscendC)) {
    const fs::path& root = sources.find(kAscendC)->second;
    for (const char* folder : pass::file::kSourceFolders)
      view.emplace_back(fs::path(kAscendC) / folder, root / folder);
    view.emplace_back(fs::path("npusan/include") / kHostApiTiling, root / pass::file::kTilingFolders[0]);
  }
  return view;
}

// By their names in the view.
std::map<std::string, fs::path> filesIn(const View& view) {
  std::map<std::string, fs::path> files;
  for (const auto& [name, target] : view) {
    if (fs::is_regular_file(target)) files.emplace(name, target);
    for (const fs::path& file : filesUnder(target)) {
      if (fs::is_regular_file(target / file)) files.emplace(name / file, target / file);
    }
  }
  return files;
}

Words sourcesAmong(const std::map<std::string, fs::path>& files, const HostLibrary& library) {
  const llvm::Regex isSource(R"(\.(c|cc|cpp)$)");
  const llvm::Regex isForeign(kForeignSources);
  Words sources;
  for (const char* place : library.sources) {
    const size_t before = sources.size();
    for (const std::string& name : llvm::make_first_range(files)) {
      const bool isThere = name == place || name.starts_with(fmt::format("{}/", place));
      if (isThere && isSource.match(name) && !isForeign.match(name)) sources.push_back(name);
    }
    if (sources.size() == before) throw BuildFailure(fmt::format("there is no source in {}", place));
  }
  return sources;
}

// What npusan writes into the view.
std::vector<pass::DerivedHeader> headersFor(const HostLibrary& library, const Sources& sources) {
  std::string common;
  for (const char* name : library.commonHeaders)
    common += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
  std::vector<pass::DerivedHeader> headers = {{"common.h", common}};
  if (!llvm::is_contained(library.repositories, kAscendC)) return headers;
  for (const pass::DerivedHeader& header : pass::deriveHeaders(sources.find(kAscendC)->second)) {
    if (header.name == pass::file::kTilingStructs)
      headers.push_back({"npusan/include/" + header.name, header.text});
  }
  return headers;
}

// Of all that goes into the objects.
std::string cacheNameOf(const HostLibrary& library, const View& view,
                        const std::vector<pass::DerivedHeader>& headers) {
  std::string key = LLVM_VERSION_STRING + llvm::join(compilerOptions(), " ");
  for (const auto& [name, file] : filesIn(view))
    key += fmt::format("{} {:x}\n", name, llvm::xxh3_64bits(readFile(file)));
  for (const pass::DerivedHeader& header : headers) key += header.text;
  return fmt::format("{}-{:x}", library.name, llvm::xxh3_64bits(key));
}

// A power cut can leave one short or empty. Its table of sections comes last.
bool isWholeObject(const std::string& file) {
  auto object = llvm::object::ObjectFile::createObjectFile(file);
  return !llvm::errorToBool(object.takeError());
}

// Each update of a checkout leaves a folder of objects behind.
void dropUnusedObjects(const HostLibrary& library, const fs::path& used) {
  const auto now = fs::file_time_type::clock::now();
  std::error_code gone;
  fs::last_write_time(used, now, gone);
  for (const fs::directory_entry& other : fs::directory_iterator(used.parent_path())) {
    if (other.path().filename().native().starts_with(fmt::format("{}-", library.name)) &&
        other.last_write_time(gone) < now - kKeptUnused)
      fs::remove_all(other, gone);
  }
}

class ProgressLine {
 public:
  ProgressLine(const char* purpose, size_t total)
      : text_(fmt::format("Building the libraries for {}", purpose)), total_(total) {
    fmt::print(stderr, "{}{}", text_, isTerminal_ ? "" : "\n");
  }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (isTerminal_) std::fputc('\n', stderr);
  }

  void advance() {
    if (isTerminal_) fmt::print(stderr, "\r{}: {} of {} files", text_, ++done_, total_);
  }

 private:
  std::string text_;
  size_t total_;
  size_t done_ = 0;
  bool isTerminal_ = isatty(STDERR_FILENO) != 0;
};

// In the view. Clang moves an object into place only when it is whole.
void compileEach(const std::map<std::string, std::string>& objectsBySource, const char* purpose) {
  ProgressLine progress(purpose, objectsBySource.size());
  const auto compile = [](const std::string& source, const std::string& output, const Words& language) {
    Words arguments = compilerOptions();
    llvm::append_range(arguments, language);
    llvm::append_range(arguments, Words{"-c", source, "-o", output});
    runClang(arguments, "compile " + source);
  };
  compile("common.h", kPrecompiled, {"-xc++-header", "-std=c++17", "-fpch-instantiate-templates"});
  std::mutex mutex;
  std::exception_ptr failure;
  llvm::DefaultThreadPool pool;
  for (const auto& [source, object] : objectsBySource) {
    pool.async([&] {
      if (const std::scoped_lock lock(mutex); failure) return;
      try {
        compile(source, object,
                source.ends_with(".c") ? Words{} : Words{"-std=c++17", "-include-pch", kPrecompiled});
        const std::scoped_lock lock(mutex);
        progress.advance();
      } catch (const std::exception&) {
        const std::scoped_lock lock(mutex);
        if (!failure) failure = std::current_exception();
      }
    });
  }
  pool.wait();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::vector<std::string> compileObjects(const HostLibrary& library, const driver::Installation& installed,
                                        const Sources& sources) {
  const View view = viewOf(library, installed, sources);
  const Words units = sourcesAmong(filesIn(view), library);
  const std::vector<pass::DerivedHeader> headers = headersFor(library, sources);

  const fs::path cached = driver::cacheFolder() / cacheNameOf(library, view, headers);
  fs::create_directory(cached);
  const FolderLock lock(cached);
  dropUnusedObjects(library, cached);

  Words objects;
  std::map<std::string, std::string> missing;
  for (const std::string& unit : units) {
    objects.push_back(cached /
                      fmt::format("{}-{:x}.o", fs::path(unit).stem().native(), llvm::xxh3_64bits(unit)));
    if (!isWholeObject(objects.back())) missing.emplace(unit, objects.back());
  }
  if (missing.empty()) return objects;

  const Tree links(cached / "view");
  fs::remove_all(links.root());
  fs::create_directory(links.root());
  const auto tidy = llvm::make_scope_exit([&links, before = fs::current_path()] {
    std::error_code ignored;
    fs::current_path(before, ignored);
    fs::remove_all(links.root(), ignored);
  });
  for (const auto& [name, target] : view) links.link(name, target);
  for (const pass::DerivedHeader& header : headers) links.write(header.name, header.text);
  fs::current_path(links.root());
  // The key does not cover what these folders hold.
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) unsetenv(variable);
  compileEach(missing, library.purpose);
  if (cacheNameOf(library, view, headers) == cached.filename()) return objects;
  for (const std::string& object : llvm::make_second_range(missing)) fs::remove(object);
  throw std::runtime_error("a checkout changed while it was being compiled; run the command again");
}

void linkObjects(std::span<const std::string> objects, const driver::Installation& installed,
                 const fs::path& output) {
  // It opens other libraries of the toolkit by name, and its registries must outlast a dlclose.
  Words arguments = {"--driver-mode=g++",
                     "-fuse-ld=lld",
                     "-shared",
                     "-o",
                     output,
                     "-Wl,-z,defs,-z,nodelete,-rpath,$ORIGIN",
                     "-Wl,-soname," + output.filename().native(),
                     "-Wl,--whole-archive",
                     installed.libraries / "libnpusan_services.a",
                     "-Wl,--no-whole-archive"};
  llvm::append_range(arguments, objects);
  runClang(arguments, "link " + output.filename().native());
}

}  // namespace npusan::toolkit
