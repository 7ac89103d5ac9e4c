#include "check/masking/masks_through_steps.h"

#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "check/masking/masks_through_sql.h"
#include "check/transform/steps.h"
#include "contract/masks.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

namespace step = contract::step;

class StepFollower {
 public:
  StepFollower(const contract::Asset& asset, const InputMasks& input, Diagnostics& findings)
      : asset_(asset), findings_(findings), columns_(input.source) {
    for (const contract::Link& link : asset.execution.links) {
      const auto masks = input.links.find(link.name);
      links_[AsciiLower(link.name)] =
          masks == input.links.end() ? MaskedColumns() : Subset(link, MaskedColumns(masks->second));
    }
  }

  MaskedColumns Run() && {
    const transform::Phases phases = transform::SplitPhases(asset_.execution.transformations);
    for (const auto* const phase : {&phases.pre, &phases.post}) {
      for (const contract::Transformation* const each : *phase) {
        step_ = each;
        std::visit([this](const auto& kind) { this->Follow(kind); }, each->operation);
      }
    }
    return std::move(columns_);
  }

 private:
  sql::Connection& connection() {
    if (!connection_) connection_.emplace(database_.emplace(sql::Database::Options()));
    return *connection_;
  }

  MaskedColumns Subset(const contract::Link& link, const MaskedColumns& all) {
    if (link.query.empty() || all.empty()) return all;
    constexpr std::string_view kSelf = "{link}";
    std::string query = link.query;
    for (size_t at = 0; (at = query.find(kSelf, at)) != std::string::npos;) {
      query.replace(at, kSelf.size(), sql::QuoteIdentifier(link.name));
    }
    return FollowQuery(connection(), query, all, {});
  }

  MaskedColumn ValueOf(const std::string& expression) {
    const std::string query = fmt::format("SELECT ({}\n) AS _value FROM source", expression);
    return FollowQuery(connection(), query, columns_, links_).Find("_value");
  }

  void Keep(const step::Columns& names) {
    const MaskedColumns before = std::exchange(columns_, {});
    for (const std::string& name : names) columns_.Set(name, before.Find(name));
  }

  // The link's columns. A real value would silently match none of its masked keys.
  const MaskedColumns& Match(const step::Match& match) {
    const MaskedColumns& link = links_[AsciiLower(match.link)];
    const MaskedColumn key = link.Find(match.link_key);
    const auto mask = key.masks.find("");
    if (mask == key.masks.end() || !mask->second.binds) return link;
    const bool is_declared_real = std::ranges::any_of(asset_.fields, [&](const auto& field) {
      return EqualsIgnoreAsciiCase(field.stored_name(), match.column) &&
             field.mask != contract::Mask::kNone && !field.already_masked;
    });
    const bool is_real = is_declared_real && columns_.Find(match.column).is_real();
    if (mask->second.strategy == "hash" && !is_real) return link;
    findings_.Add(At(
        step_->origin,
        {.code = codes::kMaskConflict,
         .message = fmt::format("the link \"{}\" holds \"{}\" masked by {}, so the values of "
                                "\"{}\" cannot be matched with it",
                                match.link, match.link_key, mask->second.strategy, match.column),
         .hint = "link the real values, match by another column, or hash both sides in tables of "
                 "their own first"}));
    return link;
  }

  void Follow(const step::Sql& sql) {
    columns_ = FollowQuery(connection(), sql.query, columns_, links_);
  }

  void Follow(const step::Derive& derive) {
    columns_.Set(derive.output, ValueOf(derive.expression));
  }

  // A source may have either name, or both.
  void Follow(const step::Rename& rename) {
    const MaskedColumns before = columns_;
    for (const std::string& from : std::views::keys(rename.names)) columns_.Set(from, {});
    for (const auto& [from, to] : rename.names) {
      MaskedColumn column = before.Find(from);
      column.Mix(columns_.Find(to));
      columns_.Set(to, std::move(column));
    }
  }

  void Follow(const step::Select& select) { Keep(select.columns); }

  void Follow(const step::Drop& drop) {
    for (const std::string& name : drop.columns) columns_.Set(name, {});
  }

  void Follow(const step::ChangeCase& change) {
    for (const std::string& name : change.columns) {
      const MaskedColumn column = columns_.Find(name);
      columns_.Set(name, change.upper ? column.Computed() : column.Lowered());
    }
  }

  void Follow(const step::Coalesce& coalesce) {
    MaskedColumn output;
    for (const std::string& name : coalesce.inputs) output.Mix(columns_.Find(name));
    columns_.Set(coalesce.output, std::move(output));
  }

  void Follow(const step::Lookup& lookup) {
    columns_.Set(lookup.output, Match(lookup.match).Find(lookup.link_column));
  }

  void Follow(const step::Join& join) {
    const MaskedColumns& link = Match(join.match);
    for (const std::string& name : join.link_columns) {
      columns_.Set(join.prefix + name, link.Find(name));
    }
  }

  void Follow(const step::Explode& explode) {
    columns_.Set(explode.output, columns_.Find(explode.input).Inside("[]"));
  }

  void Follow(const step::JsonExtract& extract) {
    const MaskedColumn input = columns_.Find(extract.input);
    const bool is_plain =
        extract.path.starts_with("$.") && extract.path.find_first_of("[*\"") == std::string::npos;
    columns_.Set(extract.output,
                 is_plain ? input.Inside(extract.path.substr(1)) : input.Computed());
  }

  void Follow(const step::Rollup& rollup) {
    MaskedColumns made;
    for (const auto& [name, expression] : rollup.aggregations) made.Set(name, ValueOf(expression));
    MaskedColumn keys =
        rollup.key_expression.empty() ? MaskedColumn() : ValueOf(rollup.key_expression).Computed();
    for (const std::string& name : rollup.keys) keys.Mix(columns_.Find(name).Computed());
    made.Set(rollup.keys_output, std::move(keys));
    Keep(rollup.group_by);
    columns_.Mix(made);
  }

  // The names of the columns that it makes depend on its settings.
  void Follow(const step::Pivot& pivot) {
    MaskedColumns made;
    for (const std::string& name : std::views::keys(pivot.measures)) {
      made.Set(name, columns_.Find(name).Computed());
    }
    made.Obscure();
    for (const std::string& name : pivot.group_by) made.Set(name, columns_.Find(name));
    columns_ = std::move(made);
  }

  void Follow(const step::Unpivot& unpivot) {
    MaskedColumn value;
    for (const std::string& name : unpivot.inputs) value.Mix(columns_.Find(name));
    columns_.Set(unpivot.name_output, {});
    columns_.Set(unpivot.value_output, std::move(value));
  }

  // The rest compute one column from another, or change no masked value.
  template <typename Step>
  void Follow(const Step& each) {
    if constexpr (requires { each.input; }) {
      columns_.Set(each.output, columns_.Find(each.input).Computed());
    } else if constexpr (requires { each.output; }) {
      columns_.Set(each.output, {});
    }
  }

  const contract::Asset& asset_;
  Diagnostics& findings_;
  const contract::Transformation* step_ = nullptr;
  MaskedColumns columns_;
  std::map<std::string, MaskedColumns> links_;
  std::optional<sql::Database> database_;
  std::optional<sql::Connection> connection_;
};

}  // namespace

MaskedColumns FollowSteps(const contract::Asset& asset, const InputMasks& input,
                          Diagnostics& findings) {
  const auto is_empty = [](const table::StoredMasks& masks) { return masks.empty(); };
  if (input.source.empty() && std::ranges::all_of(std::views::values(input.links), is_empty)) {
    return {};
  }
  return StepFollower(asset, input, findings).Run();
}

}  // namespace lakepact::pipeline
