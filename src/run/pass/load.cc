#include "run/pass/load.h"

#include <fmt/format.h>
#include <ranges>

#include "check/cast/recorded_spellings.h"
#include "check/masking/field_notes.h"
#include "check/transform/change_column.h"
#include "contract/partitions.h"
#include "contract/storage_type.h"
#include "run/pass/absent_columns.h"
#include "run/pass/cost.h"
#include "run/pass/decimal_mark.h"
#include "run/pass/executor.h"
#include "run/pass/foreseen_write.h"
#include "run/pass/load_checks.h"
#include "run/pass/outcome_json.h"
#include "run/pass/output_rows.h"
#include "run/pass/overwrite.h"
#include "run/pass/recorded_run.h"
#include "run/pass/write_secrets.h"
#include "sinks/all/connectors.h"
#include "sources/checkpoint/intake.h"
#include "support/io/cleanup.h"

namespace lakepact::pipeline {
namespace {

// The columns of the batches that go to the target's write.
std::vector<DataField> GivenFields(const contract::Asset& asset, const FilledColumns& filled) {
  std::vector<DataField> fields;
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
                               .partition_keys = contract::PartitionTerms(asset),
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
  definition.remembered[table::kFreshnessOption] = options.freshness;
  if (options.filled.dimension) definition.remembered[table::kHistoryOption] = "true";
  for (const contract::Field& field : options.filled.version_fields)
    definition.fields.push_back(contract::ToStoredField(field));
  return definition;
}

table::Definition QuarantineDefinition(const Job& job, const sink::Sink& target,
                                       const sink::Destination& destination,
                                       const WriteSecrets& secrets) {
  table::Definition definition{
      .fields = QuarantineFields(job.input_fields()),
      .comment = "Rows that failed the contract of " +
                 (destination.is_table() ? destination.table.name : destination.path)};
  definition.evolves = true;
  definition.notes = QuarantineNotesOf(job.input_fields(), definition.fields, secrets.masks());
  definition.default_options = target.QuarantineOptions();
  return definition;
}

std::unique_ptr<sink::Sink> OpenSink(FileSystem& fs, const Job& job,
                                     const sink::Destination& destination,
                                     table::Definition definition, Diagnostics& findings) {
  const auto on_wait = [&job] { job.source().ThrowIfCancelled(); };
  return sink::Open(fs, destination, {.definition = std::move(definition), .on_wait = on_wait},
                    findings);
}

class Loader {
 public:
  Loader(FileSystem& fs, Executor& executor, const Job& job, const LoadOptions& options,
         Report& report, Diagnostics& findings)
      : executor_(executor),
        job_(job),
        options_(options),
        report_(report),
        findings_(findings),
        settings_(job.asset().execution.quarantine),
        run_(options.run) {
    SettleSecrets(fs);
    target_ = OpenSink(fs, job, options.target, TableDefinition(job, options, *secrets_), findings);
    // Another writer may have had its turn meanwhile.
    if (options.target.abilities().locks) SettleSecrets(fs);
    quarantine_ =
        OpenSink(fs, job, options.quarantine,
                 QuarantineDefinition(job, *target_, options.target, *secrets_), findings);
    if (!options.target.abilities().keeps_masks || !options.quarantine.abilities().keeps_masks) {
      run_.properties[sink::kMasksProperty] = table::SerializeMasks(secrets_->masks());
    }
  }

  void Run() {
    if (!FindEarlierCommit()) WriteAndCommit();
    if (!report_.passed) return;
    // If this fails, the next run that commits does it.
    if (report_.committed) io::BestEffort([&] { quarantine_->StoreSchema(); });
    if (options_.quarantine.is_table())
      report_.quarantine_view_metadata = Publish(*quarantine_).view_metadata;
    if (report_.committed) {
      for (Diagnostic& notice : target_->evolution()) {
        // A forecast lists the changes itself, and the notices would say that they were made.
        if (!report_.forecast || notice.severity != Severity::kInfo)
          findings_.Add(std::move(notice));
      }
    }
    sink::Published published = options_.target.is_table() ? Publish(*target_) : target_->Publish();
    report_.files = std::move(published.files);
    report_.view_metadata = std::move(published.view_metadata);
    report_.published = report_.view_metadata && !report_.publishing_failed;
    if (!report_.committed || report_.publishing_failed) return;
    quarantine_->Maintain(report_.quarantine_view_metadata, findings_);
    target_->Maintain(report_.view_metadata, findings_);
  }

 private:
  void SettleSecrets(FileSystem& fs) {
    const contract::Asset& asset = job_.asset();
    const bool replaces_all = options_.overwrite && asset.partition_by.empty();
    if (!options_.target.abilities().keeps_masks && !replaces_all) {
      sink::Inspect(fs, options_.target)->RequireMasks(asset.fields);
    }
    secrets_ = std::make_unique<WriteSecrets>(fs, options_.target, asset.fields,
                                              job_.options().held_masks, replaces_all);
  }

  std::optional<table::CommittedRun> FindRun(sink::Sink& target) const {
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
    return HasKeysToKeep() && kept->Refresh() && (executor_.is_remote() || kept->rejects_more());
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

  // A masking that begins after this finds the quarantine, and masks the rows or keeps them out.
  void ClearQuarantineToCommit() {
    if (!report_.quarantine.empty()) target_->AnnounceQuarantine(report_.quarantine);
    target_->RequireUndisturbed();
    if (quarantine_->Create()) target_->RequireUndisturbed();
  }

  // The quarantine is committed first, so a crash between the two commits loses no row.
  void WriteAndCommit() {
    if (!options_.complete_run) target_->Admit(run_, findings_);
    const std::optional<table::CommittedRun> half_done = FindRun(*quarantine_);
    const auto [outcome, rows, accepted, rejected] = Write(/*with_quarantine=*/!half_done);
    if (options_.complete_run) {
      options_.complete_run(run_);
      target_->Admit(run_, findings_);
    }
    report_.outcome = outcome;
    report_.bytes_read = StoredSize(job_.source().inputs());
    rows.left_out.Correct(report_.outcome);
    if (options_.review) options_.review(report_.outcome);
    report_.rows_superseded += rows.left_out.superseded;
    // A racing run with this id may have committed these very rows, which the rules would then have
    // rejected as repeated keys.
    if (HasKeysToKeep() && FindEarlierCommit()) return;
    const std::string rejections = fmt::format("{:016x}", rows.rejections);

    if (!findings_.has_errors()) NoteDecimalMark(job_, run_.properties, findings_);
    run_.properties[cast::kSpellingsProperty] =
        cast::RecordSpellings(job_.asset(), job_.source().inputs());
    source::NoteUnpacked(job_.source().inputs(), run_.properties);
    if (findings_.has_errors()) return;
    secrets_->RequireSameSalt(rows.hashes);
    table::CommitOptions commit{.run = run_};
    commit.run.properties.erase(kPortionProperty);
    if (options_.overwrite) {
      if (!MayOverwrite(rows.partitions, *accepted, commit)) return;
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
    const bool quarantines = rejected && (report_.outcome.rows_quarantined > 0 ||
                                          (settings_.overwrite && quarantine_->HasCommits()));
    accepted->Prepare();
    if (quarantines) rejected->Prepare();
    job_.source().ThrowIfCancelled();
    if (LosesKeyRace()) {
      if (FindEarlierCommit()) return;
      ThrowKeyRace();
    }
    report_.bytes_written =
        accepted->bytes_written() + (quarantines ? rejected->bytes_written() : 0);
    StopClock(report_);
    commit.note = NoteOfCommit(report_);
    if (quarantines) {
      ClearQuarantineToCommit();
      Commit(*rejected, {.run = run_.WithoutInput(), .note = rejections}, *quarantine_,
             options_.quarantine, &Forecast::quarantine);
    }
    commit.before_attempt = [this](int64_t) {
      if (LosesKeyRace()) ThrowKeyRace();
    };
    const table::CommitResult result =
        Commit(*accepted, commit, *target_, options_.target, &Forecast::target);
    if (result.compaction_failure) findings_.Add(*result.compaction_failure);
    NoteCommit(result.snapshot_id);
    report_.rows_superseded += result.rows_superseded;
    report_.already_committed = result.already_committed;
    report_.committed = !result.already_committed;
    if (result.already_committed) {
      report_.partitions.clear();
      report_.bytes_written = 0;
    }
  }

  table::CommitResult Commit(table::Transaction& write, const table::CommitOptions& commit,
                             sink::Sink& sink, const sink::Destination& destination,
                             std::optional<ForeseenWrite> Forecast::* foreseen) {
    if (!report_.forecast) return write.Commit(commit);
    return CommitAndDescribe(write, commit, sink, destination, *report_.forecast.*foreseen);
  }

  // Reports what the overwrite does to each partition, and adds that to its `commit`.
  bool MayOverwrite(const PartitionCounts& counts, table::Transaction& write,
                    table::CommitOptions& commit) {
    const PartitionPlan& plan = options_.partitions;
    Overwrite overwrite(*target_, options_.partition, counts, plan);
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
    if (options_.target.is_table()) overwrite.AddTo(commit, job_.source().inputs());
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
    const FilledColumns& filled = options_.filled;
    const sink::History history{.dimension = filled.dimension,
                                .soft_deletes = filled.soft_deletes,
                                .given = GivenFields(job_.asset(), filled)};
    DispatchOrder order{.run_id = options_.run.id,
                        .now = sink::Now(),
                        .schema = target_->schema(),
                        .overwrite = options_.overwrite,
                        .partitions = options_.partitions,
                        .hashes_to_note = secrets_->hashes_to_note()};
    order.added_texts.append_range(filled.added | std::views::transform(&AddedColumn::text));
    return executor_.Write(job_, filled.added, order, {target_.get(), good, history},
                           {with_quarantine ? quarantine_.get() : nullptr, bad}, findings_);
  }

  // A view that stays behind does not undo the commit.
  sink::Published Publish(sink::Sink& table) {
    try {
      return table.Publish();
    } catch (const Error& error) {
      findings_.Add(sink::DescribePublishFailure(
          error,
          report_.forecast ? "the rows would be committed, but " : "the rows are committed, but ",
          fmt::format("repeat the command with --run-id {}; any later run catches up too",
                      options_.run.id)));
      report_.publishing_failed = true;
      return {};
    }
  }

  Executor& executor_;
  const Job& job_;
  const LoadOptions& options_;
  Report& report_;
  Diagnostics& findings_;
  const contract::QuarantineSettings& settings_;
  table::RunIdentity run_;
  std::unique_ptr<WriteSecrets> secrets_;
  std::unique_ptr<sink::Sink> target_;
  std::unique_ptr<sink::Sink> quarantine_;
};

}  // namespace

void Load(FileSystem& fs, Executor& executor, const Job& job, const LoadOptions& options,
          Report& report, Diagnostics& findings) {
  report.run_id = options.run.id;
  report.table = options.target.Name();
  if (options.target.is_table()) report.table_root = options.target.Root();
  if (options.quarantine.Name() != report.table + "_quarantine")
    report.quarantine = options.quarantine.Name();
  CheckLoad(job, options, findings);
  if (findings.has_errors()) return;
  try {
    Loader(fs, executor, job, options, report, findings).Run();
  } catch (const Error& error) {
    if (error.code() != codes::kSchemaMismatch && error.code() != codes::kChangeOrder) throw;
    findings.Add(error.diagnostic());
  }
}

}  // namespace lakepact::pipeline
