#include "run/pass/load_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <filesystem>

#include "check/masking/masks.h"
#include "sinks/all/connectors.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

using contract::Mask;

constexpr double kOverwriteMaxQuarantined = 10;
// Any other run has this limit by default, once it rejects so many rows.
constexpr double kMaxQuarantined = 50;
constexpr int64_t kFewestRowsToBlock = 10;

// A file that is sent again repeats stored keys. Nothing is wrong with its rows, and no later run
// could accept them, so by default they do not count against the run.
int64_t CountBadRows(const Outcome& outcome, const LoadOptions& options) {
  int64_t repeats = 0;
  for (const RuleResult& rule : outcome.rules) {
    if (options.max_quarantined || !rule.quarantines || !rule.name.ends_with(".stored")) continue;
    repeats = std::max(repeats, ParseInt64(rule.value.value_or("")).value_or(0));
  }
  return outcome.rows_quarantined - repeats;
}

// All the rows of a replay were bad before, so any that pass are a gain.
double LimitOf(int64_t bad_rows, const LoadOptions& options) {
  if (options.overwrite) return OverwriteLimit(options);
  const bool is_limited = !options.replays && bad_rows >= kFewestRowsToBlock;
  return options.max_quarantined.value_or(is_limited ? kMaxQuarantined : 100);
}

// Rows are ordered by what is stored, which is the masked value.
void CheckOrderMasks(const Job& job, Diagnostics& findings) {
  for (const cast::FieldRef& field : job.stored_fields()) {
    if (!field.masked || !std::ranges::contains(job.options().changes.order_columns, field.name)) {
      continue;
    }
    findings.Add({.code = codes::kUnsupported,
                  .message = fmt::format("\"{}\" orders the rows of a key, so it cannot be masked",
                                         field.name),
                  .hint = fmt::format("pass --mask {}=none to store the real value", field.name)});
  }
}

bool HasMask(const contract::Field& field, Mask mask) {
  return field.mask == mask || std::ranges::any_of(field.type.children, [&](const auto& child) {
           return HasMask(child, mask);
         });
}

// Versions are compared by what is stored too.
void CheckTrackedMasks(const Job& job, const sink::Dimension& dimension, Diagnostics& findings) {
  for (const contract::Field& field : job.asset().fields) {
    const std::string& name = field.stored_name();
    if (!std::ranges::contains(dimension.settings.track_columns, name)) continue;
    const bool varies = HasMask(field, Mask::kEncrypt);
    const bool hides = HasMask(field, Mask::kRedact) || HasMask(field, Mask::kNullify) ||
                       HasMask(field, Mask::kPartial);
    // A column that is tracked only by default gets the right history of its stored values.
    const bool is_listed =
        std::ranges::contains(job.asset().execution.materialization.scd2.track_columns, name);
    if (!varies && !(hides && is_listed)) continue;
    findings.Add(
        {.code = codes::kUnsupported,
         .message = fmt::format("scd2 compares the masked values of \"{}\", so {}", name,
                                varies ? "every encrypted value would look changed"
                                       : "a change that the mask hides would open no version"),
         .hint = fmt::format("leave it out of scd2.track_columns, or pass --mask {}=hash", name)});
  }
}

bool IsWithin(const std::string& path, const std::string& place) {
  std::error_code unknown;
  const std::string inner = std::filesystem::weakly_canonical(path, unknown);
  const std::string outer = std::filesystem::weakly_canonical(place, unknown);
  return !outer.empty() && (inner + "/").starts_with(outer + "/");
}

void CheckDestinations(const Job& job, const LoadOptions& options, Diagnostics& findings) {
  const auto refuse = [&](std::string message, std::string hint) {
    findings.Add(
        {.code = codes::kInvalidArgument, .message = std::move(message), .hint = std::move(hint)});
  };
  const sink::Destination& good = options.target;
  const sink::Destination& bad = options.quarantine;
  if (good.Name() == bad.Name() ||
      (!good.is_table() && !bad.is_table() &&
       (IsWithin(good.path, bad.path) || IsWithin(bad.path, good.path)))) {
    refuse(fmt::format("the target {} and the quarantine {} overlap", good.Name(), bad.Name()),
           "give each a place of its own");
  }
  for (const sink::Destination* const place : {&good, &bad}) {
    if (place->is_table()) continue;
    for (const source::Input& input : job.source().inputs()) {
      if (!IsWithin(input.path, place->path)) continue;
      return refuse(
          fmt::format("writing to {} would change the source {}", place->path, input.path),
          "choose another target");
    }
  }
  if (!good.is_table() && !options.table_options.empty()) {
    refuse("--option is for tables, and the target is files",
           fmt::format("leave it out, or pass --target-format {}", sink::DefaultConnector().name));
  }
}

std::string WayPast(const std::vector<std::string_view>& failed, const LoadOptions& options) {
  const bool repeats_key =
      !options.primary_keys.empty() && std::ranges::any_of(failed, [](std::string_view rule) {
        return rule.ends_with(".primaryKey");
      });
  if (repeats_key) {
    return "fix the data, or say which row of a key wins: --order-by COLUMN for the newest, or "
           "materialization.merge_dedup_guard for the last";
  }
  return fmt::format("fix the data, or go on without the rule: --skip-rule {}",
                     fmt::join(failed, " --skip-rule "));
}

}  // namespace

void CheckLoad(const Job& job, const LoadOptions& options, Diagnostics& findings) {
  CheckMasks(job.asset(), findings);
  CheckOrderMasks(job, findings);
  if (options.filled.dimension) CheckTrackedMasks(job, *options.filled.dimension, findings);
  CheckDestinations(job, options, findings);
}

double OverwriteLimit(const LoadOptions& options) {
  return options.max_quarantined.value_or(kOverwriteMaxQuarantined);
}

void ExplainBlocks(const Outcome& outcome, const LoadOptions& options, Diagnostics& findings) {
  const auto block = [&](std::string message, std::string hint) {
    findings.Add(
        {.code = codes::kRunBlocked, .message = std::move(message), .hint = std::move(hint)});
  };
  std::vector<std::string_view> failed;
  for (const RuleResult& rule : outcome.rules) {
    if (rule.status == Status::kFailed && !rule.quarantines) failed.push_back(rule.name);
  }
  if (!failed.empty()) {
    block(fmt::format("the input as a whole fails {}", fmt::join(failed, ", ")),
          WayPast(failed, options));
  }
  if (const auto due = options.run.properties.find(kDueRowsProperty);
      due != options.run.properties.end() &&
      outcome.rows_accepted + outcome.rows_quarantined > ParseInt64(due->second)) {
    block(fmt::format(
              "the records to replay give {} rows, of which only {} are in the quarantine, so "
              "rows that the table has would be appended again",
              outcome.rows_accepted + outcome.rows_quarantined, due->second),
          "load the source afresh with --load-mode full --strategy overwrite");
  }
  const int64_t bad_rows = CountBadRows(outcome, options);
  const double limit = LimitOf(bad_rows, options);
  const double share =
      100.0 * static_cast<double>(bad_rows) /
      static_cast<double>(std::max<int64_t>(outcome.rows_read + outcome.rows_added, 1));
  // It is chance that a follower meets a few bad rows alone, and not among good ones.
  const bool are_few =
      options.bad_rows_before && *options.bad_rows_before + bad_rows < kFewestRowsToBlock;
  const bool may_reject_all = are_few || (!options.overwrite && options.max_quarantined >= 100);
  if (bad_rows > 0 && bad_rows == outcome.rows_quarantined && outcome.rows_accepted == 0 &&
      !may_reject_all) {
    block("no row was accepted",
          fmt::format("the report names the rules that they fail{}",
                      options.overwrite || options.replays
                          ? ""
                          : "; --max-quarantined 100 quarantines them all the same"));
  } else if (share > limit) {
    block(
        fmt::format("{:.6g}% of the rows fail the contract, above the limit of {}%", share, limit),
        "fix the data, or raise --max-quarantined");
  }
  if (outcome.rows_accepted + outcome.rows_quarantined == 0 && options.overwrite &&
      !options.allow_empty) {
    block("the input is empty, and an overwrite would erase rows",
          "pass --allow-empty if that is meant");
  }
}

}  // namespace lakepact::pipeline
