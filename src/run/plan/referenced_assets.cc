#include "run/plan/referenced_assets.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <mutex>

#include "check/cast/exports.h"
#include "check/cast/spelling.h"
#include "check/masking/input_masks.h"
#include "check/rules/plan.h"
#include "check/rules/row_tables.h"
#include "check/rules/sql_rules.h"
#include "contract/relative_path.h"
#include "contract/storage_type.h"
#include "contract/variables.h"
#include "formats/input/columns.h"
#include "run/pass/columns.h"
#include "run/pass/comparable.h"
#include "run/plan/asset_sources.h"
#include "run/plan/destinations.h"
#include "run/plan/inputs.h"
#include "schemas/table/table_ref.h"
#include "sinks/all/connectors.h"
#include "sinks/all/source_masks.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using contract::Asset;
using contract::Contract;
using contract::Field;
using Columns = rules::OtherAssets::Columns;
using Found = std::expected<sql::TableSource, std::string>;

void ThrowFirstError(const Diagnostics& findings) {
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity == Severity::kError)
      throw Error(finding.code, finding.message, finding.hint);
  }
}

// What a rule needs of another asset.
struct Want {
  Columns columns;
  // Those of them that are to be hashes.
  Columns hashed;
  bool accepted_only = false;
  bool takes_any_mask = false;
};

// Why the table cannot stand in for the column; empty if it can.
std::string_view Obstacle(const sink::Memory& stored, const Field& column, const Want& want) {
  const std::string& name = column.stored_name();
  if (!std::ranges::contains(stored.table.value().fields, name, &DataField::name)) return "lacks";
  const table::StoredMasks masks = stored.BindingMasks();
  const auto mask = masks.find(name);
  if (want.takes_any_mask || (mask != masks.end() && mask->second.strategy == "hash" &&
                              std::ranges::contains(want.hashed, &column))) {
    return "";
  }
  const bool is_masked =
      mask != masks.end() || std::ranges::any_of(column.type.children, rules::HoldsMask);
  return is_masked ? "masks" : "";
}

// Hashes the wanted columns, unless `held` says that they come hashed. The asset that they belong
// to is called `whose` in messages.
sql::TableSource Hashed(sql::TableSource rows, const Want& want, const table::StoredMasks& held,
                        const std::string& whose) {
  for (const Field* column : want.hashed) {
    const auto mask = held.find(column->stored_name());
    const bool is_held = mask != held.end() && mask->second.strategy == "hash";
    if (is_held && table::FindSecret(table::Secret::kSalt)) {
      table::RequireMatchingSecret(table::Secret::kSalt, mask->second.check, whose);
    }
    const bool is_declared = column->mask == contract::Mask::kHash && column->already_masked;
    rows = rules::Converted(std::move(rows), column->stored_name(),
                            is_held || is_declared ? pipeline::HashRest : pipeline::HashText);
  }
  return rows;
}

// Takes out the queries, which cannot reject a row but may need other data.
void DropQueries(std::vector<contract::Rule>& rules, std::vector<Field>& fields) {
  std::erase_if(rules, [](const contract::Rule& rule) {
    return rule.kind == contract::RuleKind::kSql && !rule.thresholds.empty();
  });
  for (Field& field : fields) DropQueries(field.rules, field.type.children);
}

// The wrong file would make an orphan of every row.
void RequireColumns(const source::Input& input, const Columns& columns) {
  const auto is_absent = [&](const Field* field) {
    return input.columns_known && !source::FindColumn(input.columns, field->stored_name());
  };
  const bool has_none = std::ranges::all_of(columns, is_absent);
  for (const Field* field : columns) {
    if (!is_absent(field) || (field->nullable && !has_none)) continue;
    throw Error(codes::kMissingColumn,
                fmt::format("{} has no column \"{}\", which a rule refers to", input.path,
                            field->stored_name()),
                "check that it is the right file for the asset");
  }
}

class ReferencedAssets final : public rules::OtherAssets {
 public:
  ReferencedAssets(FileSystem& fs, const Asset& asset, const std::string& contract_file,
                   const CheckRequest& request, const RunRequest* run, bool keeps_rows,
                   const ReferencedAssets* child = nullptr)
      : fs_(fs),
        asset_(asset),
        contract_file_(contract_file),
        request_(request),
        run_(run),
        keeps_rows_(keeps_rows),
        child_(child) {}

  std::expected<const Contract*, std::string> OpenContract(const std::string& file) override {
    try {
      const std::string path = contract::ResolveBeside(contract_file_, file);
      if (!contracts_.contains(path)) {
        Diagnostics findings;
        contract::Variables variables(request_.variables);
        std::optional<Contract> read =
            contract::Load(contract::ReadDocument(fs_, path), variables, findings, fs_);
        ThrowFirstError(findings);
        contracts_.emplace(path, std::move(read).value_or(Contract()));
      }
      return &contracts_.at(path);
    } catch (const Error& error) {
      return std::unexpected(fmt::format("the contract {} cannot be used: {}", file, error.what()));
    }
  }

  Found Rows(const Contract& contract, const Asset& asset, const Columns& columns) override {
    return Find(contract, asset, {.columns = columns});
  }

  Found Parents(const Contract& contract, const Asset& asset, const Columns& columns,
                const Columns& hashed) override {
    return Find(contract, asset, {.columns = columns, .hashed = hashed, .accepted_only = true});
  }

  std::optional<sql::TableSource> EarlierRows(const Columns& columns) override {
    if (!keeps_rows_) return std::nullopt;
    Found table = FromTable(asset_, {.columns = columns, .takes_any_mask = true});
    return table ? std::optional(*std::move(table)) : std::nullopt;
  }

 private:
  Found Find(const Contract& contract, const Asset& asset, const Want& want) {
    const std::string file = FileOf(contract);
    const bool is_loaded =
        file == contract_file_ && std::ranges::contains(request_.loaded, asset.name);
    const bool is_reshaped = !asset.execution.transformations.empty();
    const std::vector<std::string> given = SourcesFor(asset, request_);
    // A stored table refers to stored rows, not to those of the newest delivery.
    const bool is_stored = !request_.stored_table.empty() && given.empty();
    Found table = std::unexpected("");
    if (is_loaded || is_reshaped || is_stored) {
      table = FromTable(asset, want);
      if (table) return table;
    }
    if (is_reshaped) {
      return std::unexpected(fmt::format("\"{}\" transforms its source, so run it first: {}",
                                         asset.name, table.error()));
    }
    if (!given.empty()) return FromSource(contract, asset, given, want);
    std::string unreadable;
    if (DeclaresData(contract, asset, request_)) {
      try {
        return FromSource(contract, asset, {}, want);
      } catch (const Error& error) {
        if (error.code() != codes::kNotFound && error.code() != codes::kUnsupported) throw;
        unreadable = fmt::format("{}, and ", error.what());
      }
    }
    return FromTable(asset, want).transform_error([&](const std::string& reason) {
      return fmt::format("it needs the rows of \"{0}\", but {1}{2}; pass --source {0}=PATH",
                         asset.name, unreadable, reason);
    });
  }

  // An asset's files, cast as its own run would cast them.
  struct Opened {
    Asset asset;
    std::unique_ptr<source::Source> source;
    std::optional<cast::TypedSource> typed;
    std::string file;
    table::StoredMasks held;
    // The rest judges its rows, once a relationship asks for the accepted ones.
    std::optional<rules::SkipList> skips;
    std::unique_ptr<ReferencedAssets> others;
    std::optional<rules::Plan> plan;
    std::once_flag judged;
    std::unique_ptr<rules::Verdicts> verdicts;
  };

  // The asset's rows are being judged already, further down a circle of relationships.
  bool IsBeingJudged(const Opened& opened) const {
    return (opened.file == contract_file_ && opened.asset.name == asset_.name) ||
           (child_ != nullptr && child_->IsBeingJudged(opened));
  }

  // Those of its rules that cannot run here reject nothing; its own run reports them.
  sql::TableSource Accepted(const Contract& contract, Opened& opened) {
    if (!opened.plan) {
      opened.others = std::make_unique<ReferencedAssets>(fs_, opened.asset, opened.file, request_,
                                                         run_, /*keeps_rows=*/false, this);
      Diagnostics said_by_its_run;
      rules::Context context{.others = opened.others.get(),
                             .skips = &opened.skips.emplace(request_.skip_rules),
                             .masked_input = pipeline::MasksHidingRules(
                                 opened.asset.fields, opened.held, /*stores_rows=*/true)};
      pipeline::AddConversions(context);
      opened.plan.emplace(contract, opened.asset, *opened.typed, rules::Changes(),
                          request_.memory_limit / 4, said_by_its_run, std::move(context));
    }
    return rules::Without(rules::AsTable(*opened.typed), [&opened]() -> const rules::RowSet& {
      std::call_once(opened.judged,
                     [&] { opened.verdicts = opened.plan->Prejudge(rules::Round::kTableKeys); });
      return opened.verdicts->rejected;
    });
  }

  std::string FileOf(const Contract& contract) const {
    for (const auto& [path, other] : contracts_) {
      if (&other == &contract) return path;
    }
    return contract_file_;
  }

  Found FromSource(const Contract& contract, const Asset& asset,
                   const std::vector<std::string>& sources, const Want& want) {
    std::unique_ptr<Opened>& known = opened_[&asset];
    if (!known) {
      auto opened = std::make_unique<Opened>();
      opened->asset = asset;
      opened->file = FileOf(contract);
      DropQueries(opened->asset.rules, opened->asset.fields);
      Diagnostics findings;
      for (Field& field : opened->asset.fields) contract::CompleteShape(field, findings);
      // The flags speak of the data that the command names or loads.
      const bool is_named =
          !sources.empty() || (request_.all_assets && opened->file == contract_file_);
      const TextFlags text = is_named ? request_.text : TextFlags();
      ApplyTextFlags(text, opened->asset);
      cast::InheritSpellings(opened->asset);
      cast::NoteExporter(contract::SystemOf(contract.servers), opened->asset.fields);
      opened->source = OpenAssetData(
          fs_, contract, asset, FileOf(contract),
          {.sources = sources,
           .text = text,
           .server = sources.empty() && FileOf(contract) == contract_file_ ? request_.server : "",
           .warehouse = request_.warehouse},
          findings);
      ThrowFirstError(findings);
      Diagnostics said_by_its_run;
      opened->held = pipeline::TakeInputMasks(
          opened->asset, {.source = sink::MasksOfSource(fs_, *opened->source)}, said_by_its_run);
      opened->typed.emplace(*opened->source, opened->asset.fields, request_.cancelled, findings);
      ThrowFirstError(findings);
      known = std::move(opened);
    }
    for (const source::Input& input : known->source->inputs()) RequireColumns(input, want.columns);
    const bool judges = want.accepted_only && !IsBeingJudged(*known);
    return Hashed(judges ? Accepted(contract, *known) : rules::AsTable(known->typed.value()), want,
                  known->held, fmt::format("the source of \"{}\"", asset.name));
  }

  // The database that --table names is tried first.
  std::vector<table::Location> PlacesOf(const Asset& asset) const {
    if (&asset == &asset_ && run_ != nullptr) return {ChooseLocation(fs_, *run_, asset)};
    const table::Location usual =
        ChooseLocation(fs_, {.check = {.warehouse = request_.warehouse}}, asset);
    if (const std::string& name = request_.stored_table; !name.empty()) {
      table::Location named =
          Locate({.name = FillAssetName(name, asset), .warehouse = request_.warehouse});
      if (&asset != &asset_ && !HoldsAssetName(name)) named.name = usual.name;
      return {named, usual};
    }
    if (run_ == nullptr || run_->table.empty()) return {usual};
    table::Location beside = usual;
    beside.database = ChooseLocation(fs_, *run_, asset_).database;
    return {beside, usual};
  }

  Found FromTable(const Asset& asset, const Want& want) const {
    try {
      const std::vector<table::Location> places = PlacesOf(asset);
      for (const table::Location& place : places) {
        const auto stored = sink::Inspect(fs_, sink::TableAt(place));
        if (!stored->memory().exists) continue;
        for (const Field* column : want.columns) {
          const std::string_view obstacle = Obstacle(stored->memory(), *column, want);
          if (obstacle.empty()) continue;
          return std::unexpected(fmt::format("the table {} {} \"{}\"", FullName(place), obstacle,
                                             column->stored_name()));
        }
        return Hashed(stored->ReadTable({}), want, stored->memory().masks.value(), FullName(place));
      }
      return std::unexpected(
          fmt::format("the warehouse has no table {}", FullName(places.front())));
    } catch (const Error& error) {
      // An asset may have a name that no table can.
      if (error.code() != codes::kInvalidArgument) throw;
      return std::unexpected(error.what());
    }
  }

  FileSystem& fs_;
  const Asset& asset_;
  const std::string& contract_file_;
  const CheckRequest& request_;
  const RunRequest* run_;
  bool keeps_rows_;
  // Whoever asked for the accepted rows of `asset_`, or null.
  const ReferencedAssets* child_;
  std::map<std::string, Contract> contracts_;
  std::map<const Asset*, std::unique_ptr<Opened>> opened_;
};

}  // namespace

std::unique_ptr<rules::OtherAssets> FindReferencedAssets(FileSystem& fs, const Plan& plan,
                                                         const Asset& asset) {
  return std::make_unique<ReferencedAssets>(
      fs, asset, plan.document.name, plan.given.check, plan.writes ? &plan.request : nullptr,
      /*keeps_rows=*/plan.strategy != contract::Strategy::kOverwrite);
}

}  // namespace lakepact::app
