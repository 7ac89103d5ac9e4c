#include "run/pass/load.h"

#include <fmt/format.h>

#include "check/cast/recorded_spellings.h"
#include "check/masking/field_notes.h"
#include "check/transform/change_column.h"
#include "contract/storage_type.h"
#include "lake/paimon/paths.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/change_order.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/publish.h"
#include "run/pass/decimal_mark.h"
#include "run/pass/load_checks.h"
#include "run/pass/outcome_json.h"
#include "run/pass/output_rows.h"
#include "run/pass/overwrite.h"
#include "run/pass/partition_gate.h"
#include "run/pass/row_sink.h"
#include "run/pass/target_masks.h"
#include "run/pass/write_secrets.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::pipeline {
namespace {

// The columns of the batches that go to the target's write.
std::vector<paimon::DataField> GivenFields(const contract::Asset& asset,
                                           const FilledColumns& filled) {
  std::vector<paimon::DataField> fields;
  fields.reserve(asset.fields.size() + filled.added.size());
  for (const contract::Field& field : asset.fields)
    fields.push_back(contract::ToStoredField(field));
  for (const AddedColumn& column : filled.added)
    fields.push_back(contract::ToStoredField(column.field));
  return fields;
}

table::Definition TableDefinition(const Job& job, const LoadOptions& options,
                                  const WriteSecrets& secrets) {
  const contract::Asset& asset = job.asset();
  table::Definition definition{.fields = GivenFields(asset, options.filled),
                               .partition_keys = asset.partition_by,
                               .options = options.table_options,
                               .comment = asset.description,
                               .primary_keys = options.primary_keys};
  definition.order_by = options.order_by;
  definition.evolves = true;
  definition.notes = NotesOf(asset.fields, secrets.masks());
  definition.remembered = secrets.options();
  if (const std::string& name = job.options().changes.op_column;
      !name.empty() && name != transform::kChangeColumn) {
    definition.remembered[table::kOpColumn] = name;
  }
  if (options.filled.dimension) definition.remembered[table::kHistoryOption] = "true";
  for (const contract::Field& field : options.filled.version_fields)
    definition.fields.push_back(contract::ToStoredField(field));
  return definition;
}

// The quarantine is published as its table is.
table::Definition QuarantineDefinition(const Job& job, const target::Target& target,
                                       const target::Destination& destination,
                                       const WriteSecrets& secrets) {
  table::Definition definition{
      .fields = QuarantineFields(job.input_fields()),
      .comment = "Rows that failed the contract of " +
                 (destination.is_table() ? destination.table.name : destination.path)};
  definition.evolves = true;
  definition.notes = QuarantineNotesOf(job.input_fields(), definition.fields, secrets.masks());
  const paimon::Options& stored = target.schema().options;
  definition.default_options = publish::QuarantineOptions(stored);
  for (const char* const key : {"data-file.path-directory", "commit.timeout"}) {
    if (const auto found = stored.find(key); found != stored.end())
      definition.default_options.insert(*found);
  }
  return definition;
}

std::unique_ptr<target::Target> Open(FileSystem& fs, const Job& job,
                                     const target::Destination& destination,
                                     const table::Definition& definition, Diagnostics& findings) {
  if (destination.is_table()) return target::OpenTable(fs, destination.table, definition, findings);
  return target::OpenFiles(destination, definition, [&] { job.source().ThrowIfCancelled(); });
}

class Loader {
 public:
  Loader(FileSystem& fs, const Job& job, const LoadOptions& options, Report& report,
         Diagnostics& findings)
      : job_(job),
        options_(options),
        report_(report),
        findings_(findings),
        settings_(job.asset().execution.quarantine),
        run_(options.run) {
    SettleSecrets(fs);
    target_ = Open(fs, job, options.target, TableDefinition(job, options, *secrets_), findings);
    // Another writer of the files may have had its turn meanwhile.
    if (!options.target.is_table()) SettleSecrets(fs);
    quarantine_ = Open(fs, job, options.quarantine,
                       QuarantineDefinition(job, *target_, options.target, *secrets_), findings);
    if (!options.target.is_table() || !options.quarantine.is_table()) {
      run_.properties[kMasksProperty] = table::SerializeMasks(secrets_->masks());
    }
  }

  void Run() {
    if (!FindEarlierCommit()) WriteAndCommit();
    if (!report_.passed) return;
    if (table::Table* const quarantine = quarantine_->table()) {
      // If this fails, the next run that commits does it.
      if (report_.committed) io::BestEffort([&] { quarantine->StoreEvolvedSchema(); });
      report_.quarantine_view_metadata = Publish(*quarantine);
    }
    report_.files = target_->ListFiles();
    table::Table* const table = target_->table();
    if (table == nullptr) return;
    if (report_.committed) {
      for (const Diagnostic& notice : table->evolution()) findings_.Add(notice);
    }
    report_.view_metadata = Publish(*table);
    report_.published = report_.view_metadata && !report_.publishing_failed;
  }

 private:
  void SettleSecrets(FileSystem& fs) {
    const contract::Asset& asset = job_.asset();
    const bool replaces_all = options_.overwrite && asset.partition_by.empty();
    if (!options_.target.is_table() && !replaces_all) {
      RequireMasksOfFiles(fs, options_.target.path, asset.fields);
    }
    secrets_ = std::make_unique<WriteSecrets>(fs, options_.target, asset.fields,
                                              job_.options().held_masks, replaces_all);
  }

  std::optional<table::CommittedRun> FindRun(target::Target& target) const {
    std::optional<table::CommittedRun> earlier = target.FindRun(options_.run.id);
    if (earlier && earlier->run.fingerprint != options_.run.fingerprint) {
      throw Error(codes::kRunIdReused,
                  fmt::format("the run id \"{}\" was used with other input", options_.run.id),
                  "choose another --run-id");
    }
    return earlier;
  }

  bool FindEarlierCommit() {
    const std::optional<table::CommittedRun> earlier = FindRun(*target_);
    if (!earlier) return false;
    // A record that `table repair` has rebuilt has no outcome.
    if (!earlier->note.empty()) report_.outcome = ParseOutcome(earlier->note);
    report_.already_committed = true;
    NoteCommit(earlier->snapshot_id);
    return true;
  }

  bool HasKeysToKeep() const {
    const rules::KeptRows* const kept = job_.options().context.kept;
    return kept != nullptr && kept->rejects_more;
  }

  // Another writer may have committed one of our keys since the rules looked. A cluster's driver
  // reads no rows, so it cannot tell.
  bool LosesKeyRace() const {
    rules::KeptRows* const kept = job_.options().context.kept;
    return HasKeysToKeep() && kept->Refresh() &&
           (options_.remote != nullptr || kept->rejects_more());
  }

  [[noreturn]] void ThrowKeyRace() const {
    throw Error(codes::kConflict,
                fmt::format("another writer has just changed {}, and its rows may repeat a key of "
                            "this run's",
                            report_.table),
                "run again, which quarantines the rows that repeat a key");
  }

  void NoteCommit(int64_t snapshot_id) {
    report_.passed = true;
    if (options_.target.is_table()) report_.snapshot_id = snapshot_id;
  }

  std::unique_ptr<table::Write> BeginWrite(const table::WriteOptions& options) {
    const FilledColumns& filled = options_.filled;
    const std::vector<paimon::DataField> given = GivenFields(job_.asset(), filled);
    if (filled.dimension) return BeginVersions(*target_, given, *filled.dimension, options);
    if (filled.soft_deletes)
      return BeginSoftDeletes(*target_, given, *filled.soft_deletes, options);
    return target_->BeginWrite(options);
  }

  // The commit checks this too, but by then the quarantine has taken its rows.
  void CheckLostRuns() {
    const table::Table* const table = target_->table();
    if (table == nullptr) return;
    const paimon::Store& store = table->binding().store;
    for (const table::RunRecord& lost : table::RequireLostRunsRedone(store, run_)) {
      Diagnostic loss = table::DescribeLoss(store, lost);
      loss.severity = Severity::kWarning;
      loss.message += "; this run loads them again";
      loss.hint = "on S3, let Java Paimon and lakepact take turns";
      findings_.Add(std::move(loss));
    }
  }

  // The quarantine is committed first, so a crash between the two commits loses no row.
  void WriteAndCommit() {
    CheckLostRuns();
    const std::optional<table::CommittedRun> half_done = FindRun(*quarantine_);
    if (options_.on_open) options_.on_open();
    const auto [outcome, digest, accepted, rejected, counts] =
        Write(/*with_quarantine=*/!half_done);
    report_.outcome = outcome;
    // The rules may have taken the rows of a racing run with this id for another's.
    if (HasKeysToKeep() && FindEarlierCommit()) return;
    const std::string rejections = fmt::format("{:016x}", digest);

    if (!findings_.has_errors()) NoteDecimalMark(job_, run_.properties, findings_);
    run_.properties[cast::kSpellingsProperty] =
        cast::RecordSpellings(job_.asset(), job_.source().inputs());
    if (findings_.has_errors()) return;
    secrets_->RequireSameSalt();
    table::CommitOptions commit{
        .run = run_, .overwrite = options_.overwrite, .note = Serialize(report_.outcome)};
    if (options_.overwrite) {
      if (!MayOverwrite(counts, *accepted, commit)) return;
    } else {
      ExplainBlocks(report_.outcome, options_, findings_);
      if (findings_.has_errors()) return;
    }
    if (half_done && half_done->note != rejections) {
      throw Error(codes::kRunIdReused,
                  fmt::format("the run \"{}\" was interrupted, and the contract now rejects other "
                              "rows than it did then",
                              options_.run.id),
                  "finish it with the contract that it started with, or choose another --run-id");
    }
    accepted->Prepare();
    job_.source().ThrowIfCancelled();
    if (LosesKeyRace()) {
      if (FindEarlierCommit()) return;
      ThrowKeyRace();
    }
    if (rejected && (report_.outcome.rows_quarantined > 0 ||
                     (settings_.overwrite && quarantine_->HasCommits()))) {
      rejected->Commit({.run = run_, .overwrite = settings_.overwrite, .note = rejections});
    }
    commit.before_attempt = [this](int64_t) {
      if (LosesKeyRace()) ThrowKeyRace();
    };
    const table::CommitResult result = accepted->Commit(commit);
    if (result.compaction_failure) findings_.Add(*result.compaction_failure);
    NoteCommit(result.snapshot_id);
    report_.rows_superseded += result.rows_superseded;
    report_.already_committed = result.already_committed;
    report_.committed = !result.already_committed;
    if (result.already_committed) report_.partitions.clear();
  }

  // Reports what the overwrite does to each partition, and adds that to its `commit`.
  bool MayOverwrite(const PartitionCounts& counts, table::Write& write,
                    table::CommitOptions& commit) {
    const table::Table* const table = target_->table();
    const paimon::TableSchema& schema = target_->schema();
    const PartitionPlan& plan = options_.partitions;
    Overwrite overwrite(schema, options_.partition,
                        table != nullptr ? target::ListPartitions(*table)
                                         : target::ListPartitions(options_.target, schema),
                        counts, plan);
    if (plan.has_all_files && !plan.has_all_files(overwrite.Digests(), overwrite.replaces_rows()))
      return false;
    ExplainBlocks(report_.outcome, options_, findings_);
    if (!findings_.has_errors()) overwrite.ExplainBadShares(OverwriteLimit(options_), findings_);
    if (!findings_.has_errors()) {
      write.Prepare();
      overwrite.CountWritten(write);
      // An empty input has come this far only with --allow-empty.
      if (!options_.allow_shrink && report_.outcome.rows_accepted > 0)
        overwrite.ExplainShrinking(findings_);
    }
    report_.partitions = overwrite.Describe();
    if (table != nullptr) overwrite.AddTo(commit, job_.source().inputs());
    return !findings_.has_errors();
  }

  Written Write(bool with_quarantine) {
    const int64_t memory = job_.options().memory_limit;
    const table::WriteOptions good{.memory_limit = memory / (options_.primary_keys.empty() ? 4 : 2),
                                   .partition = options_.partition,
                                   .order_by = options_.order_by,
                                   .overwrite = options_.overwrite,
                                   .may_lack_columns = AbsentColumns(job_).any(),
                                   .arrivals = options_.arrivals,
                                   .replays = options_.replays};
    const table::WriteOptions bad{.memory_limit = memory / 16, .overwrite = settings_.overwrite};
    if (options_.remote != nullptr) {
      return options_.remote->Write(options_, {target_->table(), good},
                                    {with_quarantine ? quarantine_->table() : nullptr, bad},
                                    findings_);
    }
    Written written{.accepted = BeginWrite(good),
                    .rejected = with_quarantine ? quarantine_->BeginWrite(bad) : nullptr};
    Execute(written);
    return written;
  }

  void Execute(Written& written) {
    const std::vector<AddedColumn>& added = options_.filled.added;
    const target::Moment now = target::Now();
    const auto new_sink = [&](RowSink::Output accepted, RowSink::Output rejected) {
      return RowSink(job_, added, options_.run.id, now, std::move(accepted), std::move(rejected));
    };
    const paimon::TableSchema& schema = target_->schema();
    PartitionGate gate({job_, schema, added, options_.run.id, now}, schema, options_.partitions);
    if (options_.partitions.leaves_rows_out()) {
      RowSink good = new_sink(Into(written.accepted.get()), nullptr);
      RowSink bad = new_sink([](const auto&, const auto&) {}, Into(written.rejected.get()));
      const auto consume = [&](const cast::Batch& batch, const Verdict& verdict) {
        secrets_->Note(job_.source().fields(), batch);
        const PartitionGate::Verdicts verdicts = gate.Filter(batch, verdict);
        good.Add(batch, verdicts.for_table);
        if (!verdicts.for_quarantine.rejected.empty()) bad.Add(batch, verdicts.for_quarantine);
      };
      written.outcome = job_.Execute(consume, findings_);
      written.rejections = bad.rejections();
      gate.Correct(written.outcome);
      report_.rows_superseded += gate.rows_superseded();
    } else {
      RowSink sink = new_sink(Into(written.accepted.get()), Into(written.rejected.get()));
      const auto consume = [&](const cast::Batch& batch, const Verdict& verdict) {
        secrets_->Note(job_.source().fields(), batch);
        if (options_.overwrite) gate.Count(batch, verdict);
        sink.Add(batch, verdict);
      };
      written.outcome = job_.Execute(consume, findings_);
      written.rejections = sink.rejections();
    }
    written.partitions = gate.counts();
  }

  static RowSink::Output Into(table::Write* write) {
    if (write == nullptr) return nullptr;
    return [write](const auto& rows, const auto& role) { write->Add(rows, role); };
  }

  std::optional<std::string> Publish(table::Table& table) {
    try {
      return table.Publish();
    } catch (const Error& error) {
      findings_.Add(publish::DescribeFailure(
          codes::kPublishFailed, error, "the rows are committed, but ",
          fmt::format("repeat the command with --run-id {}; any later run catches up too",
                      options_.run.id)));
      report_.publishing_failed = true;
      return std::nullopt;
    }
  }

  const Job& job_;
  const LoadOptions& options_;
  Report& report_;
  Diagnostics& findings_;
  const contract::QuarantineSettings& settings_;
  table::RunIdentity run_;
  std::unique_ptr<WriteSecrets> secrets_;
  std::unique_ptr<target::Target> target_;
  std::unique_ptr<target::Target> quarantine_;
};

}  // namespace

void Load(FileSystem& fs, const Job& job, const LoadOptions& options, Report& report,
          Diagnostics& findings) {
  report.run_id = options.run.id;
  report.table = options.target.Name();
  if (options.target.is_table()) {
    const table::Location& location = options.target.table;
    report.table_root =
        paimon::TableRoot(io::Absolute(location.warehouse), location.database, location.name);
  }
  if (options.quarantine.Name() != report.table + "_quarantine")
    report.quarantine = options.quarantine.Name();
  CheckLoad(job, options, findings);
  if (findings.has_errors()) return;
  try {
    Loader(fs, job, options, report, findings).Run();
  } catch (const Error& error) {
    if (error.code() != codes::kSchemaMismatch && error.code() != codes::kChangeOrder) throw;
    findings.Add(error.diagnostic());
  }
}

}  // namespace lakepact::pipeline
