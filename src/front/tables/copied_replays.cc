// The rows are found in the copy by their values, which works under any key and any partitions.
// Rows whose values are all equal can stand for one another.

#include "front/tables/copied_replays.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <set>
#include <unordered_map>
#include <utility>

#include "front/tables/copy_origin.h"
#include "front/tables/quarantines.h"
#include "front/tables/table_upkeep.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/key_changes.h"
#include "lake/paimon/table/relocations.h"
#include "lake/paimon/table/table_journal.h"
#include "run/slice/quarantined.h"
#include "sinks/all/connectors.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/checkpoint/replayable.h"
#include "sources/chosen_rows.h"
#include "sources/tables/key_diff.h"
#include "sources/tables/moved_tables.h"
#include "sources/tables/relocated_rows.h"
#include "sources/tables/table_formats.h"
#include "sources/tables/table_identity.h"
#include "sources/tables/table_reading.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using source::SoughtFiles;
using table::Relocation;

// A table that is damaged, gone or on hold must not fail a command on another.
void UnlessUnreadable(const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    if (error.code() == codes::kIo || error.code() == codes::kCancelled) throw;
  }
}

// Adds the rows that `reader` would replay from a snapshot that all the `tables` have had, by their
// paths below a table's folder.
void AddRowsToReplay(FileSystem& fs, const table::Location& reader,
                     const std::vector<source::TableVersion>& tables, SoughtFiles& sought) {
  const paimon::Store store = StoreAt(fs, reader);
  const std::optional<paimon::TableSchema> schema = store.LatestSchema();
  if (!schema || IsQuarantine(*schema)) return;
  const source::Checkpoint past = source::ReadCheckpoint(*table::OpenTableJournal(store));
  auto inputs = source::FindReplayable(past, source::FindMovedTables(fs, past));
  std::erase_if(inputs, [](const auto& input) {
    return !input.run->intake.reads_table() ||
           input.file->location.ends_with(source::kDeletesSuffix);
  });
  if (inputs.empty()) return;
  for (const QuarantineTable& each : ListQuarantines(fs, reader).tables) {
    const Quarantined quarantined =
        ReadQuarantine(fs, sink::TableAt(Locate({each.name, reader.warehouse}))).rows;
    for (const auto& input : inputs) {
      const std::string& path = input.file->location;
      const source::TableVersion& read = input.run->intake.table;
      const auto has_it = [&](const auto& table) {
        return source::IsEarlierVersion(fs, read, table);
      };
      const auto rows = quarantined.find({input.run->run_id, path});
      if (rows == quarantined.end() || !path.starts_with(read.location) ||
          !std::ranges::all_of(tables, has_it)) {
        continue;
      }
      source::SoughtRows& file = sought[path.substr(read.location.size())];
      file.seen_at = std::max(file.seen_at, read.snapshot_id);
      file.numbers |= rows->second;
    }
  }
}

// Keeps the `sought` rows of `table`. Returns those that it cannot find.
SoughtFiles KeepSought(source::TableSource& table, const SoughtFiles& sought) {
  const std::string& root = table.version().location;
  SoughtFiles located;
  for (const auto& [path, rows] : sought) located[root + path] = rows;
  SoughtFiles lost;
  for (const std::string& path : table.KeepNamed(located)) {
    lost[path.substr(root.size())] = located.at(path);
  }
  return lost;
}

class Relocator {
 public:
  Relocator(const paimon::Store& copy, paimon::TableSchema schema)
      : copy_(copy), data_(copy, std::move(schema)) {}

  // Reads the values of the rows. `sought` is by their paths below the table's folder.
  void Read(std::unique_ptr<source::TableSource> original, SoughtFiles sought) {
    for (const auto& [path, rows] : KeepSought(*original, sought)) sought.erase(path);
    for (const auto& [path, rows] : sought) {
      Relocation& relocation = relocations_[source::NameOfFile(path)];
      for (const uint64_t number : rows.numbers) relocation.rows[static_cast<int64_t>(number) - 1];
    }
    if (!original->has_files()) return;
    std::vector<Relocation*> by_input;
    std::vector<roaring::Roaring64Map> chosen;
    for (const source::TableFile& file : original->files()) {
      const std::string path =
          (file.path + file.suffix).substr(original->version().location.size());
      Relocation& relocation = *by_input.emplace_back(&relocations_[source::NameOfFile(path)]);
      roaring::Roaring64Map& numbers = chosen.emplace_back(sought[path].numbers);
      if (file.read_from.empty()) continue;
      relocation.is_renumbered = true;
      numbers.addRange(1, file.rows + 1);
    }
    const paimon::TableSchema& schema = data_.schema();
    for (const DataField& field :
         table::WithoutDerived(schema.fields, paimon::PartitionColumnsOf(schema))) {
      if (!std::ranges::contains(original->columns(), field.name)) continue;
      names_.push_back(field.name);
      ids_.push_back(field.id);
    }
    const auto rows = source::ChooseRows(std::move(original), std::move(chosen));
    ForEachBatch(*rows, [&](const source::Batch& batch) { Want(batch, *by_input[batch.input]); });
  }

  // Finds them in `table`, which is the whole copy. With `is_fresh`, a row that it lacks was left
  // out by the copy. Otherwise the row may have been masked since, and its file is not recorded.
  table::Relocations Find(source::TableSource& table, bool is_fresh) && {
    if (!wanted_.empty() && table.has_files()) {
      ForEachBatch(table, [&](const source::Batch& batch) {
        Match(batch, source::NameOfFile(table.files()[batch.input].path));
      });
    }
    for (auto& [name, relocation] : relocations_)
      relocation.snapshot_id = table.version().snapshot_id;
    if (!table.key().empty()) AddSequenceNumbers(table.version().snapshot_id);
    std::set<const Relocation*> incomplete;
    for (const Wanted& row : std::views::values(wanted_)) incomplete.insert(row.relocation);
    std::erase_if(relocations_, [&](const auto& entry) {
      return !is_fresh && incomplete.contains(&entry.second);
    });
    return std::move(relocations_);
  }

 private:
  struct Wanted {
    Relocation* relocation = nullptr;
    Relocation::Row* row = nullptr;
  };

  // Stops once a visit has left no row wanted.
  void ForEachBatch(source::Source& rows, const std::function<void(const source::Batch&)>& visit) {
    const std::unique_ptr<source::Scan> scan = rows.StartScan(names_);
    const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
    for (source::Batch batch; reader->Next(batch); batch = {}) {
      visit(batch);
      if (wanted_.empty()) return;
    }
  }

  void Want(const source::Batch& batch, Relocation& relocation) {
    std::vector<std::string> values = source::SpellRows(batch.columns, batch.rows);
    for (int32_t i = 0; i < batch.rows; ++i) {
      const bool takes_next = relocation.is_renumbered && !relocation.rows.empty();
      Relocation::Row& row =
          relocation
              .rows[takes_next ? relocation.rows.rbegin()->first + 1 : batch.RowNumber(i) - 1];
      for (const auto& [id, lacking] : std::views::zip(ids_, batch.lacking)) {
        if (std::ranges::binary_search(lacking, i)) row.lacking.push_back(id);
      }
      wanted_.emplace(std::move(values[i]), Wanted{&relocation, &row});
    }
  }

  void Match(const source::Batch& batch, const std::string& file) {
    const std::vector<std::string> values = source::SpellRows(batch.columns, batch.rows);
    for (int64_t i = 0; i < batch.rows; ++i) {
      const auto found = wanted_.extract(values[i]);
      if (!found) continue;
      const auto [relocation, row] = found.mapped();
      std::vector<std::string>& files = relocation->files;
      row->file = static_cast<int>(std::ranges::find(files, file) - files.begin());
      if (row->file == std::ssize(files)) files.push_back(file);
      row->position = batch.RowNumber(i) - 1;
      matched_[file].push_back(row);
    }
  }

  void AddSequenceNumbers(int64_t snapshot_id) {
    if (matched_.empty()) return;
    for (const paimon::ManifestEntry& entry :
         copy_.LiveEntries(copy_.FindSnapshot(snapshot_id).value())) {
      const auto rows = matched_.find(paimon::FirstName(entry.file.file_name));
      if (rows == matched_.end()) continue;
      datafile::RowPositions positions;
      for (const Relocation::Row* row : rows->second)
        positions.add(static_cast<uint64_t>(row->position));
      const std::map<int64_t, int64_t> numbers =
          table::ReadSequenceNumbers(data_, entry, positions);
      for (Relocation::Row* row : rows->second) row->sequence = numbers.at(row->position);
    }
  }

  const paimon::Store& copy_;
  paimon::DataFiles data_;
  // The columns that both tables have.
  std::vector<std::string> names_;
  std::vector<int> ids_;
  table::Relocations relocations_;
  // By their values, the rows that are yet to be found; and the others, by the copy's file.
  std::unordered_multimap<std::string, Wanted> wanted_;
  std::map<std::string, std::vector<Relocation::Row*>> matched_;
};

}  // namespace

void RelocateRowsToReplay(FileSystem& fs, const table::Location& original,
                          const table::Location& copy, bool is_fresh) {
  const paimon::Store store = OpenForUpkeep(fs, copy);
  const auto whole = source::OpenPaimonSource(fs, store.root());
  auto before = source::OpenPaimonSource(fs, StoreAt(fs, original).root());
  SoughtFiles sought;
  for (const table::Location& reader : ListTables(fs, original.warehouse)) {
    UnlessUnreadable(
        [&] { AddRowsToReplay(fs, reader, {before->version(), whole->version()}, sought); });
  }
  if (sought.empty()) return;
  const SoughtFiles lost = KeepSought(*source::OpenPaimonSource(fs, store.root()), sought);
  if (lost.empty()) return;
  // The deliveries that share a file are recorded together.
  const std::set<std::string> names(
      std::from_range, std::views::keys(lost) | std::views::transform(source::NameOfFile));
  std::erase_if(sought,
                [&](const auto& file) { return !names.contains(source::NameOfFile(file.first)); });
  Relocator relocator(store, store.LatestSchema().value());
  relocator.Read(std::move(before), std::move(sought));
  table::AddRelocations(store, std::move(relocator).Find(*whole, is_fresh));
}

void RelocateRowsToReplayInCopies(FileSystem& fs, const table::Location& original) {
  std::optional<CopyOrigin> origin;
  UnlessUnreadable([&] { origin = CopyOrigin::Of(StoreAt(fs, original)); });
  if (!origin) return;
  for (const table::Location& other : ListTables(fs, original.warehouse)) {
    UnlessUnreadable([&] {
      if (FullName(other) != FullName(original) &&
          origin->IsSharedWith(CopyOrigin::Of(StoreAt(fs, other)))) {
        RelocateRowsToReplay(fs, original, other, /*is_fresh=*/false);
      }
    });
  }
}

}  // namespace lakepact::app
