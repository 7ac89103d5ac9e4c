#include "lake/paimon/table/write_messages.h"

#include <fmt/format.h>
#include <ranges>
#include <utility>

namespace lakepact::table {

OrderState OrderState::Of(const Binding& binding, std::optional<int64_t> base) {
  return {.schema = paimon::SerializeSchema(binding.schema),
          .given = binding.conformer.given(),
          .write_options = binding.write_options,
          .base = base};
}

std::shared_ptr<const Binding> OrderState::Bind(FileSystem& fs, const std::string& root) const {
  auto binding =
      std::make_shared<Binding>(Binding::Of({fs, root}, paimon::ParseSchema(schema, root)));
  binding->write_options = write_options;
  binding->settings = WriteSettings(write_options);
  binding->Give(given);
  return binding;
}

std::optional<paimon::Snapshot> OrderState::ReadBase(const paimon::Store& store) const {
  if (!base) return std::nullopt;
  if (auto snapshot = store.FindSnapshot(*base)) return snapshot;
  throw Error(codes::kConflict,
              fmt::format("snapshot {} of {} was rolled back or has expired during the run", *base,
                          store.root()),
              "run again");
}

NewFiles NewFiles::Of(paimon::CommitRequest request, const Binding& binding) {
  NewFiles files{.data = std::move(request.added),
                 .index = std::move(request.index_added),
                 .base = std::move(request.base)};
  if (!request.replaced) return files;
  for (const PartitionPattern& pattern : *request.replaced) {
    std::vector<Datum> values;
    for (const std::optional<Datum>& value : pattern) {
      if (value) values.push_back(*value);
    }
    // A pattern that leaves a column open comes from the partitions that the user named, and the
    // committer has those already.
    if (values.size() != pattern.size()) continue;
    files.replaced.push_back(paimon::SerializeRow(values, binding.paths.partition_types()));
  }
  return files;
}

WrittenFiles NewFiles::Describe(const Binding& binding) const {
  WrittenFiles written{.description = Encode(*this)};
  written.paths.reserve(data.size() + index.size());
  for (const paimon::ManifestEntry& entry : data) {
    written.paths.push_back(binding.paths.FilePath(entry));
    written.bytes += entry.file.file_size;
  }
  for (const paimon::IndexEntry& entry : index) {
    written.paths.push_back(paimon::IndexFilePath(binding.store, entry));
    written.bytes += entry.file_size;
  }
  return written;
}

void NewFiles::Add(NewFiles other) {
  data.append_range(other.data | std::views::as_rvalue);
  index.append_range(other.index | std::views::as_rvalue);
  replaced.append_range(other.replaced | std::views::as_rvalue);
  deliveries.runs.merge(other.deliveries.runs);
  deliveries.gaps.merge(other.deliveries.gaps);
  base = std::move(other.base);
}

}  // namespace lakepact::table
