#include "operators/build/workshop.h"

#include <llvm/Support/xxhash.h>

#include "driver/library/cache_folder.h"
#include "driver/library/library.h"
#include "operators/base/interruption.h"

namespace npusan::op {
namespace {

constexpr const char* kTilingLibrary = "lib64/libnpusan_host.so";

fs::path toolkitOfEnvironment(const driver::Installation& installed, Jobs& jobs) {
  const char* home = std::getenv("ASCEND_HOME_PATH");
  if (home == nullptr || *home == '\0') {
    throw UsageError(
        "set ASCEND_HOME_PATH to a checkout of asc-devkit that has metadef, opbase and runtime beside it, or "
        "source the set_env.sh of `npusan toolkit`");
  }
  fs::path toolkit = fs::absolute(home);
  std::string said;
  if (!isRegularFile(toolkit / driver::kToolkitManifest)) {
    toolkit = driver::cacheFolder() /
              fmt::format("toolkit-{:016x}", llvm::xxh3_64bits(toolkit.native() + installed.prefix.native()));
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
  return fs::canonical(toolkit);
}

}  // namespace

Workshop::Workshop(Target chip, fs::path scratchFolder, Words userMacros, Jobs& processes, Progress& progress)
    : target(std::move(chip)),
      scratch(std::move(scratchFolder)),
      macros(std::move(userMacros)),
      jobs(processes),
      toolkit(toolkitOfEnvironment(installed, processes)),
      progress_(progress) {}

std::vector<Product> Workshop::build(const std::vector<Step>& steps, std::string_view what) {
  std::vector<Product> products(steps.size());
  size_t done = 0;
  cache.renew();
  for (size_t i = 0; i < steps.size(); ++i) {
    if (products[i].file = cache.productOf(steps[i]); !products[i].file.empty()) {
      ++done;
      continue;
    }
    if (jobs.full()) jobs.awaitOne();
    if (interrupted()) break;
    const fs::path draft = cache.draftFor(steps[i]);
    const fs::path rule = draft.native() + ".d";
    Words command = steps[i].command;
    llvm::append_range(command, Words{"-o", draft, "-MD", "-MT", "product", "-MF", rule});
    jobs.start(command, steps[i].folder, [&, i, draft, rule](const Finished& finished) {
      products[i].messages = finished.output;
      if (finished.succeeded)
        products[i].file = cache.keep(steps[i], draft, isRegularFile(rule) ? readFile(rule) : "");
      for (const fs::path& file : {draft, rule}) fs::remove(file);
      ++done;
      progress_.tick([&] { return fmt::format("building {}: {} of {}", what, done, steps.size()); });
    });
  }
  jobs.awaitAll();
  if (interrupted()) throw Interrupted();
  return products;
}

fs::path Workshop::buildOne(const Step& step, std::string_view what) {
  const Product product = build({step}, what).front();
  if (product.file.empty())
    throw UsageError(fmt::format("cannot build {}:\n{}", what, firstErrorIn(product.messages)));
  return product.file;
}

}  // namespace npusan::op
