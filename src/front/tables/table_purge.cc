#include "front/tables/table_purge.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <ranges>
#include <set>
#include <utility>

#include "contract/personal_data.h"
#include "formats/datafile/reader.h"
#include "front/tables/erased_rows.h"
#include "front/tables/gone_keys.h"
#include "front/tables/quarantine_condition.h"
#include "front/tables/quarantines.h"
#include "front/tables/record_values.h"
#include "front/tables/table_upkeep.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/runs.h"
#include "lake/paimon/upkeep/pause.h"
#include "lake/write/trial_file_system.h"
#include "run/plan/table_owner.h"
#include "sinks/files/edit_files.h"
#include "sinks/files/file_store.h"
#include "sinks/partitions/overwrite_record.h"
#include "support/base/ids.h"
#include "support/base/percent.h"

namespace lakepact::app {
namespace {

using columnar::Rows;
using Verdict = RealCondition::Verdict;
using Test = std::function<Verdict(const arrow::RecordBatch&)>;

std::vector<table::CommittedRun> CommittedRuns(const paimon::Store& store) {
  return {std::from_range,
          std::views::transform(table::RunLog(store).All(), &table::RunRecord::committed)};
}

// The condition's values that would name a person in a source's path, as a path may spell them.
std::vector<std::string> PersonalNames(const RealCondition& condition) {
  std::vector<std::string> names;
  for (const auto& [path, value] : condition.parts().wanted) {
    const bool is_personal = condition.IsMasked(path) || contract::NamesPersonalData(path);
    if (!contract::LooksPersonal(value) && (!is_personal || value.size() < 6)) continue;
    names.push_back(value);
    std::string escaped =
        PercentEncode(value, [](char c) { return std::string_view("@ +:/'").contains(c); });
    if (escaped != value) names.push_back(std::move(escaped));
  }
  return names;
}

// The keys whose rows are all erased, whether or not the condition selects them. The first set has
// the table's own keys. The next sets have keys that are erased from the tables which load from
// this one. Such a key counts only if a selected row here has it too, which shows that the columns
// mean the same in both tables. The last sets have the keys of copies, which need no such proof.
class FollowedKeys {
 public:
  FollowedKeys(const paimon::Store& store, const paimon::TableSchema& schema,
               const RealCondition& condition, const PurgeOptions& options) {
    sets_.emplace_back(MemberKey(store, schema));
    for (const ErasedKeys& reader : options.keys_of_readers) {
      std::vector<DataField> same = SameColumns(schema, reader.keys->fields());
      if (same.empty()) continue;
      readers_.emplace_back(store, schema, reader);
      sets_.emplace_back(std::move(same));
    }
    for (const ErasedKeys& copy : options.keys_of_copies) {
      sets_.push_back(
          FitKeysOfCopy(store, schema, options.by_key_alone ? nullptr : &condition, copy));
    }
  }

  const std::vector<KeySet>& sets() const { return sets_; }

  std::vector<int> Columns(const paimon::TableSchema& schema) const {
    std::set<int> columns;
    for (const KeySet& keys : sets_) {
      for (const DataField& field : keys.fields()) {
        columns.insert(static_cast<int>(FindField(schema.fields, field.name).value()));
      }
    }
    return {columns.begin(), columns.end()};
  }

  // Thread-safe. Until `Settle` it gathers the keys of the selected rows, and then it follows them.
  void Apply(const arrow::RecordBatch& rows, Verdict& verdict) {
    if (is_settled_) return verdict.Follow(Find(rows));
    if (verdict.matching.empty()) return;
    const std::scoped_lock lock(mutex_);
    sets_.front().Add(rows, verdict.matching);
    for (const auto& [keys, reader] : std::views::zip(std::views::drop(sets_, 1), readers_)) {
      const Rows others = columnar::Difference(verdict.matching, reader.Find(rows));
      keys.Add(rows, columnar::Difference(verdict.matching, others));
    }
  }

  // Returns whether the table may have rows that go for their key alone.
  bool Settle(const paimon::Store& store, const paimon::TableSchema& schema,
              const RealCondition& condition) {
    is_settled_ = true;
    return KeepGoneKeys(store, schema, condition, sets_.front()) ||
           !std::ranges::all_of(std::views::drop(sets_, 1), &KeySet::empty);
  }

  Rows Find(const arrow::RecordBatch& rows) const {
    Rows found;
    for (const KeySet& keys : sets_) found = columnar::Union(found, keys.Find(rows));
    return found;
  }

  Predicate Widen(Predicate pruning) const {
    std::vector<Predicate> parts = {std::move(pruning)};
    for (const KeySet& keys : sets_) {
      if (!keys.empty()) parts.push_back(keys.Pruning());
    }
    return Predicate::Join(Op::kOr, std::move(parts));
  }

 private:
  std::vector<KeySet> sets_;
  std::vector<KeysOfReader> readers_;
  bool is_settled_ = false;
  std::mutex mutex_;
};

// One table, and what the purge is to take out of it.
struct Part {
  std::string name;
  paimon::Store store;
  paimon::TableSchema schema;
  Test test;
  bool is_quarantine = false;
  table::RowSelection selection;
  std::atomic<bool> has_untested = false;
  std::optional<upkeep::Pause> pause;
  std::unique_ptr<upkeep::Purge> purge;
};

struct FilesPart {
  sink::Destination place;
  Test test;
  PurgedPlace found;
};

class TablePurge {
 public:
  TablePurge(FileSystem& fs, const table::Location& location, const sql::ConditionParts& parts,
             const PurgeOptions& options, PurgeReport& report, Diagnostics& findings)
      : location_(location),
        options_(options),
        report_(report),
        findings_(findings),
        store_(OpenForUpkeep(fs, location)),
        schema_(store_.LatestSchema().value()),
        condition_(store_, schema_, FullName(location), parts),
        erased_(schema_, condition_),
        names_(PersonalNames(condition_)),
        keys_(store_, schema_, condition_, options),
        columns_(columnar::Union(erased_.ColumnsToRead(), keys_.Columns(schema_))),
        in_text_(store_, schema_, condition_, columns_, names_),
        by_range_(condition_.SelectsByRange()) {}

  ErasedKeys KeysToFollow() {
    if (by_range_) return Describe({});
    SurveyTable();
    return Describe(keys_.sets().front());
  }

  std::vector<ErasedKeys> KeysForCopies() {
    if (by_range_) return {};
    SurveyTable();
    std::vector<ErasedKeys> found;
    for (const KeySet& keys : keys_.sets()) {
      const auto is_of_key = [&](int column) {
        return FindField(keys.fields(), schema_.fields[column].name).has_value();
      };
      // A condition that reads nothing but the key selects all rows of these keys anyway.
      if (keys.empty() || std::ranges::all_of(condition_.columns(), is_of_key)) continue;
      found.push_back(Describe(keys));
    }
    return found;
  }

  // Every row is tested before anything changes. The table goes last, since a purge that is
  // repeated after an interruption learns the keys from it.
  void Run() {
    SurveyTable();
    SurveyQuarantines();
    condition_.RequireProvenSalt();
    if (!options_.dry_run) Remember();
    for (Part& part : std::views::drop(tables_, 1)) report_.quarantines.push_back(Erase(part));
    for (FilesPart& part : files_) report_.quarantines.push_back(Erase(part));
    report_.table = Erase(tables_.front());
    CleanRecords();
  }

 private:
  ErasedKeys Describe(const KeySet& keys) const {
    return {.table = FullName(location_),
            .keys = std::make_shared<KeySet>(keys),
            .masks = MasksOfKey(store_, schema_, keys.fields())};
  }

  void Remember() {
    erased_.Store(store_, options_.purged_with);
    if (by_range_) return;
    for (const KeySet& keys : keys_.sets()) erased_.StoreKeys(store_, keys, options_.purged_with);
  }

  void SurveyTable() {
    const Test stored = [&](const arrow::RecordBatch& rows) {
      Verdict verdict = condition_.Test(rows);
      keys_.Apply(rows, verdict);
      return verdict;
    };
    AddTable(FullName(location_), store_,
             options_.as_quarantine ? InText(RunsOf({}, /*is_shared=*/false)) : stored,
             options_.as_quarantine);
    if (!keys_.Settle(store_, schema_, condition_)) return;
    Part& part = tables_.front();
    part.selection.pruning = keys_.Widen(part.selection.pruning);
    part.purge =
        std::make_unique<upkeep::Purge>(store_, part.schema, part.selection, condition_.columns());
  }

  void SurveyQuarantines() {
    const Quarantines quarantines = ListQuarantines(store_.fs(), location_);
    for (const QuarantineTable& each : quarantines.tables) {
      const bool is_shared = each.name != FullName(location_) + "_quarantine";
      AddTable(each.name, each.store, InText(RunsOf(CommittedRuns(each.store), is_shared)),
               /*is_quarantine=*/true);
    }
    for (const sink::Destination& place : quarantines.files) {
      FilesPart& part = files_.emplace_back(
          place, InText(RunsOf(sink::ReadFileRuns(place.path), /*is_shared=*/true)));
      part.found = Edit(part, /*dry_run=*/true);
    }
  }

  // The test for a quarantine's rows. If the condition selects by a range, they are not erased for
  // their key: a quarantined row may be newer than the stored one that was selected for its age.
  Test InText(QuarantineRuns runs) const {
    return [this, runs = std::move(runs)](const arrow::RecordBatch& text) {
      return in_text_.Test(text, runs, [this](const arrow::RecordBatch& rows) {
        return by_range_ ? Rows() : keys_.Find(rows);
      });
    };
  }

  // Several contracts may share a quarantine, and the same key may mean another person in each.
  QuarantineRuns RunsOf(const std::vector<table::CommittedRun>& in_quarantine,
                        bool is_shared) const {
    const std::vector<table::CommittedRun> in_table = CommittedRuns(store_);
    QuarantineRuns runs;
    runs.NoteSpellings(in_table);
    runs.NoteSpellings(in_quarantine);
    if (!is_shared) return runs;
    const auto contract_of = [](const table::CommittedRun& run) {
      return paimon::FindOption(run.run.properties, table::kContractKey).value_or("");
    };
    std::set<std::string> own_contracts = {""};
    std::set<std::string> own_runs;
    for (const table::CommittedRun& run : in_table) {
      own_contracts.insert(contract_of(run));
      own_runs.insert(run.run.id);
    }
    for (const table::CommittedRun& run : in_quarantine) {
      if (!own_contracts.contains(contract_of(run)) && !own_runs.contains(run.run.id)) {
        runs.foreign.insert(run.run.id);
      }
    }
    return runs;
  }

  Rows Choose(const Verdict& verdict, bool is_quarantine) {
    const bool erases_untested = is_quarantine && options_.erase_untested;
    erased_.Add(verdict, erases_untested);
    const Rows selected = columnar::Union(verdict.matching, verdict.keyed);
    return erases_untested ? columnar::Union(selected, verdict.untested) : selected;
  }

  void AddTable(std::string name, const paimon::Store& store, Test test, bool is_quarantine) {
    Part& part = tables_.emplace_back(std::move(name), store, store.LatestSchema().value(),
                                      std::move(test), is_quarantine);
    paimon::RefuseIfMasking(part.schema);
    if (!options_.dry_run) part.pause.emplace(store);
    part.selection = {
        .columns = is_quarantine ? QuarantineCondition::ColumnsOf(part.schema) : columns_,
        .pruning = is_quarantine ? Predicate() : condition_.pruning(),
        .matching = [this, &part](const arrow::RecordBatch& rows) {
          const Verdict verdict = part.test(rows);
          Rows chosen = Choose(verdict, part.is_quarantine);
          if (!columnar::Difference(verdict.untested, chosen).empty()) {
            part.has_untested = true;
          }
          return chosen;
        }};
    part.purge =
        std::make_unique<upkeep::Purge>(store, part.schema, part.selection, condition_.columns());
  }

  PurgedPlace Erase(Part& part) {
    PurgedPlace place{.name = part.name};
    const bool is_own = &part == &tables_.front();
    if (options_.dry_run) {
      place.result = part.purge->Foresee(findings_);
    } else {
      const auto change = [&](CommitReport& commit) {
        place.result = part.purge->Run(findings_);
        commit.committed = place.result.committed || !place.result.snapshots.empty() ||
                           !place.result.snapshots_kept.empty() || !place.result.tags.empty();
        if (is_own) LearnSalt();
      };
      const CommitReport commit = CommitAndPublish(part.store, part.name, change, findings_);
      const CommitReport before = report_.commit;
      if (is_own) report_.commit = commit;
      report_.commit.committed = before.committed || commit.committed;
      report_.commit.publishing_failed = before.publishing_failed || commit.publishing_failed;
    }
    if (part.has_untested) CountUntested(part, place);
    return place;
  }

  // Otherwise a later purge could not tell a person who is gone from a wrong salt.
  void LearnSalt() const {
    const std::optional<std::string> salt = condition_.LearntSalt();
    if (!salt) return;
    paimon::TableSchema next = schema_;
    ++next.id;
    next.time_millis = NowMillis();
    next.options[table::CheckOption(table::Secret::kSalt)] = table::MakeCheck(*salt, store_.root());
    paimon::StoreIfNext(store_, next);
  }

  void CountUntested(const Part& part, PurgedPlace& place) {
    const table::RowSelection untested{
        .columns = part.selection.columns,
        .matching = [&](const arrow::RecordBatch& rows) { return part.test(rows).untested; }};
    Diagnostics unused;
    const upkeep::PurgeResult left =
        upkeep::Purge(part.store, part.schema, untested).Foresee(unused);
    place.rows_unchecked = left.rows;
    if (left.rows > 0 || !left.snapshots.empty() || !left.tags.empty()) {
      ReportUntested(place, part.is_quarantine);
    }
  }

  PurgedPlace Edit(const FilesPart& part, bool dry_run) {
    PurgedPlace place{.name = part.place.path};
    const auto edit = [&](const sink::BatchPtr& rows) {
      const Verdict verdict = part.test(*rows);
      const Rows chosen = Choose(verdict, /*is_quarantine=*/true);
      place.result.rows += std::ssize(chosen);
      place.rows_unchecked += std::ssize(columnar::Difference(verdict.untested, chosen));
      datafile::Batch batch{.rows = rows};
      if (!chosen.empty()) batch.Drop(chosen);
      return batch.rows;
    };
    place.result.committed = sink::EditFiles(part.place, edit, dry_run) && !dry_run;
    return place;
  }

  PurgedPlace Erase(const FilesPart& part) {
    PurgedPlace place = options_.dry_run ? part.found : Edit(part, /*dry_run=*/false);
    report_.commit.committed |= place.result.committed;
    if (place.rows_unchecked > 0) ReportUntested(place, /*is_quarantine=*/true);
    return place;
  }

  void ReportUntested(const PurgedPlace& place, bool is_quarantine) {
    const std::string rows = place.rows_unchecked == 0
                                 ? "some earlier rows"
                                 : fmt::format("{} of the rows", place.rows_unchecked);
    findings_.Add(
        {.code = codes::kConditionNotApplied,
         .message = fmt::format(
             "the condition cannot be applied to {} of {}, which stay: {}", rows, place.name,
             is_quarantine
                 ? "they are malformed records, or a value that it reads is withheld, "
                   "masked, misspelt, ambiguous or not of its column's type"
                 : "a value that it reads was written under another mask or key, came "
                   "masked from another table, or may be the number with a point for thousands"),
         .hint = is_quarantine
                     ? "pass --erase-untested to erase them too"
                     : fmt::format("if it came masked from another table, record that mask, "
                                   "under the same salt or key, with `lakepact table mask {} "
                                   "--mask COLUMN=STRATEGY` and purge again; otherwise select the "
                                   "rows by another column",
                                   place.name)});
  }

  // Takes the purged values out of the run records. The digests of emptied partitions go too, since
  // a digest could confirm a guess of the partition's name.
  void CleanRecords() {
    std::vector<std::string> texts = names_;
    const std::vector<DataField> columns = paimon::PartitionFields(schema_);
    const std::vector<DataField> given =
        table::WithoutDerived(columns, paimon::PartitionColumnsOf(schema_));
    if (!options_.dry_run && std::ranges::any_of(given, IsText, &DataField::type)) {
      for (const std::vector<Datum>& partition : tables_.front().purge->EmptiedPartitions()) {
        texts.push_back(sink::DigestPartition(partition, columns));
      }
    }
    for (const Part& part : tables_) {
      report_.run_records_cleaned += ForgetRecordedValues(part.store, texts, options_.dry_run);
    }
    for (const FilesPart& part : files_) {
      report_.run_records_cleaned += ForgetRecordedValues(part.place.path, texts, options_.dry_run);
    }
    report_.commit.committed |= !options_.dry_run && report_.run_records_cleaned > 0;
  }

  const table::Location& location_;
  const PurgeOptions& options_;
  PurgeReport& report_;
  Diagnostics& findings_;
  paimon::Store store_;
  paimon::TableSchema schema_;
  RealCondition condition_;
  ErasedRows erased_;
  std::vector<std::string> names_;
  FollowedKeys keys_;
  std::vector<int> columns_;
  QuarantineCondition in_text_;
  bool by_range_;
  // The table comes first.
  std::deque<Part> tables_;
  std::deque<FilesPart> files_;
};

}  // namespace

PurgeReport PurgeTable(FileSystem& fs, const TableRef& table, const sql::ConditionParts& condition,
                       const PurgeOptions& options, Diagnostics& findings) {
  table::TrialFileSystem watched(fs, /*pretends=*/false);
  const table::Location location = Locate(table);
  PurgeReport report{.commit = {.table = FullName(location)},
                     .table = {.name = FullName(location)}};
  const size_t errors = findings.error_count();
  try {
    TablePurge(watched, location, condition, options, report, findings).Run();
  } catch (const Error& error) {
    if (error.code() != codes::kConditionNotApplied && error.code() != codes::kMaskKey) throw;
    findings.Add(error.diagnostic());
  }
  report.files_deleted = std::ssize(watched.deleted());
  report.complete =
      !options.dry_run && !report.commit.publishing_failed && findings.error_count() == errors;
  return report;
}

ErasedKeys FindKeysToFollow(FileSystem& fs, const TableRef& table,
                            const sql::ConditionParts& condition) {
  const table::Location location = Locate(table);
  const PurgeOptions options{.dry_run = true};
  PurgeReport report;
  Diagnostics unused;
  return TablePurge(fs, location, condition, options, report, unused).KeysToFollow();
}

std::vector<ErasedKeys> FindKeysForCopies(FileSystem& fs, const TableRef& table,
                                          const sql::ConditionParts& condition,
                                          std::vector<ErasedKeys> keys_of_readers) {
  const table::Location location = Locate(table);
  const PurgeOptions options{.dry_run = true, .keys_of_readers = std::move(keys_of_readers)};
  PurgeReport report;
  Diagnostics unused;
  return TablePurge(fs, location, condition, options, report, unused).KeysForCopies();
}

}  // namespace lakepact::app
