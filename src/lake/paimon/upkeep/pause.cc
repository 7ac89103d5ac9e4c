#include "lake/paimon/upkeep/pause.h"

#include <fmt/format.h>

#include "lake/paimon/upkeep_options.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::upkeep {
namespace {

constexpr std::string_view kPausesFolder = "lakepact/pauses";

}  // namespace

Pause::Pause(const paimon::Store& store) : fs_(store.fs()) {
  io::BestEffort([&] {
    const std::optional<paimon::TableSchema> schema = store.LatestSchema();
    if (!schema || !paimon::ExpiresItself(schema->options)) return;
    path_ = io::Join(store.root(), fmt::format("{}/{}", kPausesFolder, NewUuid()));
    fs_.WriteNew(path_, "");
  });
}

Pause::~Pause() {
  if (!path_.empty()) io::TryDelete(fs_, path_);
}

bool Pause::IsInForce(const paimon::Store& store, int64_t longest_millis) {
  for (const FileInfo& pause : store.fs().List(io::Join(store.root(), kPausesFolder))) {
    if (NowMillis() - pause.modified_ms < longest_millis) return true;
    store.fs().Delete(pause.path);
  }
  return false;
}

}  // namespace lakepact::upkeep
