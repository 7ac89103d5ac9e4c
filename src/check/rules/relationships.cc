#include "check/rules/relationships.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <span>
#include <utility>

#include "check/rules/key_column.h"
#include "check/rules/row_tables.h"
#include "contract/lint/checks.h"
#include "contract/resolver.h"
#include "support/sql/batch_query.h"

namespace lakepact::rules {
namespace {

using contract::Asset;
using contract::Contract;
using contract::Field;
using contract::Mask;
using Reference = contract::Relationship::Reference;
using Columns = OtherAssets::Columns;

// The columns of one asset.
struct KeySide {
  const Contract* contract = nullptr;
  const Asset* asset = nullptr;
  std::vector<KeyColumn> columns;
};

[[noreturn]] void Mismatch(std::string message) {
  throw Error(codes::kRelationshipMismatch, std::move(message),
              "pair each column of this asset with one column of the same other asset");
}

class Binder {
 public:
  Binder(const Contract& contract, const Asset& asset, const cast::TypedSource& source,
         SqlRules& sql, const Context& context, std::function<const RowSet&()> left_out)
      : contract_(contract),
        asset_(asset),
        source_(source),
        sql_(sql),
        others_(sql.others()),
        context_(context),
        kept_(context.kept),
        left_out_(std::move(left_out)) {}

  bool has_own_parents() const { return has_own_parents_; }

  // A query for the positions of the rows that break the relationship.
  std::expected<std::string, std::string> Query(const contract::Relationship& relationship,
                                                const cast::FieldRef* owner) {
    if (relationship.to.empty() || (owner == nullptr && relationship.from.empty())) {
      return std::unexpected("it does not name both of its sides");
    }
    const auto from = owner != nullptr
                          ? KeySide{&contract_, &asset_, {KeyColumn::Of(asset_, *owner)}}
                          : Resolve(relationship.from);
    if (!from) return std::unexpected(from.error());
    if (from->asset != &asset_) {
      return std::unexpected(fmt::format(
          "it starts at the asset \"{}\", so it belongs in that asset's list", from->asset->name));
    }
    // A property that names several targets has a key into each.
    const size_t width = owner != nullptr ? 1 : relationship.to.size();
    std::vector<std::string> queries;
    for (size_t i = 0; i < relationship.to.size(); i += width) {
      auto query = Orphans(from->columns, std::span(relationship.to).subspan(i, width));
      if (!query) return query;
      queries.push_back(*std::move(query));
    }
    return fmt::format("{}", fmt::join(queries, " UNION ALL "));
  }

 private:
  std::expected<KeySide, std::string> Resolve(std::span<const Reference> references) const {
    KeySide side;
    for (Reference reference : references) {
      const auto contract =
          reference.file.empty() ? &contract_ : others_.OpenContract(reference.file);
      if (!contract) return std::unexpected(contract.error());
      reference.file.clear();
      const contract::Target target = contract::Resolver(**contract).Resolve(reference, asset_);
      if (target.asset == nullptr || target.asset->fields.empty()) {
        return std::unexpected(
            fmt::format("the contract does not describe the asset \"{}\"", reference.asset));
      }
      if (target.path.empty() || target.path.size() != reference.path.size()) {
        throw Error(
            codes::kDanglingReference,
            fmt::format("\"{}\" names no property of {}", reference.text, target.asset->name),
            "declare it, or point at one that is declared");
      }
      const bool is_own = *contract == &contract_ && target.asset->name == asset_.name;
      const Asset* const asset = is_own ? &asset_ : target.asset;
      if (side.asset != nullptr && side.asset != asset) Mismatch("the key spans several assets");
      side.contract = *contract;
      side.asset = asset;
      side.columns.emplace_back(target.path);
    }
    return side;
  }

  // A query for the positions of the rows whose key `to` lacks.
  std::expected<std::string, std::string> Orphans(const std::vector<KeyColumn>& from,
                                                  std::span<const Reference> references) {
    const auto to = Resolve(references);
    if (!to) return std::unexpected(to.error());
    if (from.size() != to->columns.size()) {
      Mismatch(fmt::format("the relationship pairs {} columns with {}", from.size(),
                           to->columns.size()));
    }
    std::vector<std::string> own, theirs, names;
    Columns own_hashed, their_hashed;
    for (size_t i = 0; i < from.size(); ++i) {
      if (from[i].in_map() || to->columns[i].in_map()) {
        return std::unexpected("it cannot follow a key inside a map");
      }
      if (ComparesHashes(*from[i].top(), *to->columns[i].top(), to->asset == &asset_)) {
        own_hashed.push_back(from[i].top());
        their_hashed.push_back(to->columns[i].top());
      }
      names.push_back(fmt::format("_key{}", i));
      own.push_back(from[i].ComparedWith(to->columns[i]) + " AS " + names.back());
      theirs.push_back(to->columns[i].ComparedWith(from[i]) + " AS " + names.back());
    }
    auto keys = Relations(*to, their_hashed);
    if (!keys) return std::unexpected(keys.error());
    for (std::string& relation : *keys) {
      relation = fmt::format("SELECT {} FROM ({})", fmt::join(theirs, ", "), relation);
    }
    const Field position{.name = std::string(sql::kPosition)};
    Columns columns = TopsOf(from);
    columns.push_back(&position);
    return fmt::format(
        "SELECT {0} FROM (SELECT {0}, {1} FROM ({2})) ANTI JOIN ({3}) USING ({4}) "
        "WHERE {5} IS NOT NULL",
        sql::kPosition, fmt::join(own, ", "), Input(AsTable(source_), columns, own_hashed),
        fmt::join(*keys, " UNION ALL "), fmt::join(names, ", "),
        fmt::join(names, " IS NOT NULL AND "));
  }

  // Another table's hashes are of use only if this run has the salt, or brings hashes itself.
  bool ComparesHashes(const Field& child, const Field& parent, bool is_own) const {
    const auto is_text = [](const Field& field) {
      return field.type.kind == contract::TypeKind::kString;
    };
    return context_.hash && (context_.has_salt || ComesHashed(child)) && is_text(child) &&
           is_text(parent) && (child.mask == Mask::kHash || (is_own && parent.mask == Mask::kHash));
  }

  static Columns TopsOf(const std::vector<KeyColumn>& key) {
    Columns columns;
    for (const KeyColumn& column : key) {
      if (!std::ranges::contains(columns, column.top())) columns.push_back(column.top());
    }
    return columns;
  }

  // A reference leads to the contract's field, of which a run's asset has a copy.
  bool ComesHashed(const Field& field) const {
    const auto own = std::ranges::find(asset_.fields, field.stored_name(), &Field::stored_name);
    return own != asset_.fields.end() && own->already_masked &&
           (own->mask == Mask::kHash || own->mask == Mask::kNone);
  }

  std::string Input(sql::TableSource rows, const Columns& columns, const Columns& hashed) {
    for (const Field* field : hashed) {
      rows = Converted(std::move(rows), field->stored_name(),
                       ComesHashed(*field) ? context_.hash_rest : context_.hash);
    }
    return sql_.AddRelation(std::move(rows), columns);
  }

  // The rows of the run's own target.
  std::string Stored(sql::TableSource rows, const Columns& columns, const Columns& hashed) {
    for (const Field* field : hashed) {
      const bool has_hashes = field->mask == Mask::kHash || ComesHashed(*field);
      rows = Converted(std::move(rows), field->stored_name(),
                       has_hashes ? context_.hash_rest : context_.hash);
    }
    return sql_.AddRelation(std::move(rows), columns);
  }

  std::expected<std::vector<std::string>, std::string> Relations(const KeySide& to,
                                                                 const Columns& hashed) {
    const Columns columns = TopsOf(to.columns);
    if (to.asset != &asset_) {
      auto rows = others_.Parents(*to.contract, *to.asset, columns, hashed);
      if (!rows) return std::unexpected(rows.error());
      return std::vector{sql_.AddRelation(*std::move(rows), columns)};
    }
    has_own_parents_ = true;
    std::vector relations = {Input(Without(AsTable(source_), left_out_), columns, hashed)};
    std::string earlier = EarlierParents(columns, hashed);
    if (earlier.empty()) return relations;
    for (const Field* field : columns) {
      if (!HoldsMask(*field) || std::ranges::contains(hashed, field)) continue;
      return std::unexpected(fmt::format("the table masks \"{}\"", field->stored_name()));
    }
    relations.push_back(std::move(earlier));
    return relations;
  }

  // A query for the rows of the run's own target that will stay; empty if there are none.
  std::string EarlierParents(Columns columns, Columns hashed) {
    if (auto rows = others_.EarlierRows(columns)) return Stored(*std::move(rows), columns, hashed);
    if (kept_ == nullptr) return "";
    Columns partition;
    std::vector<std::string> is_replaced;
    for (const Field& field : asset_.fields) {
      if (!std::ranges::contains(kept_->layout().replaced_by, field.stored_name())) continue;
      partition.push_back(&field);
      if (!std::ranges::contains(columns, &field)) columns.push_back(&field);
      if (IsTextMasked(field, Mask::kHash)) hashed.push_back(&field);
      const auto in = [&](const char* side) {
        return kept_->layout().Replacing(field.stored_name(),
                                         side + sql::QuoteIdentifier(field.stored_name()));
      };
      is_replaced.push_back(fmt::format("{} IS NOT DISTINCT FROM {}", in("kept."), in("written.")));
    }
    if (kept_->layout().write == KeptRows::Write::kOverwrite && partition.empty()) return "";
    auto rows = kept_->Read(columns, {});
    if (!rows) return "";
    std::string stored = Stored(*std::move(rows), columns, hashed);
    if (partition.empty()) return stored;
    return fmt::format("SELECT kept.* FROM ({}) AS kept ANTI JOIN ({}) AS written ON {}", stored,
                       Input(AsTable(source_), partition, hashed), fmt::join(is_replaced, " AND "));
  }

  const Contract& contract_;
  const Asset& asset_;
  const cast::TypedSource& source_;
  SqlRules& sql_;
  OtherAssets& others_;
  const Context& context_;
  KeptRows* kept_;
  std::function<const RowSet&()> left_out_;
  bool has_own_parents_ = false;
};

}  // namespace

// The rows of the input that may be parents, and the relationships that ask for them.
class RelationshipBinder::OwnParents {
 public:
  explicit OwnParents(std::function<std::unique_ptr<Verdicts>()> prejudge)
      : prejudge_(std::move(prejudge)) {}

  const RowSet& left_out() const { return left_out_; }
  void Add(RowTest test, bool rejects) { tests_.emplace_back(std::move(test), rejects); }

  // A row whose parent is missing is rejected, and so cannot be a parent itself. This repeats until
  // no further row loses its parent.
  void Settle() {
    if (std::exchange(is_settled_, true)) return;
    const std::unique_ptr<Verdicts> verdicts = prejudge_();
    left_out_.Add(verdicts->rejected);
    left_out_.Add(verdicts->deletes);
    for (int64_t before = -1; std::exchange(before, left_out_.size()) != left_out_.size();) {
      for (const auto& [test, rejects] : tests_) {
        test.prepare();
        if (rejects) left_out_.Add(*test.prepared);
      }
    }
  }

 private:
  std::function<std::unique_ptr<Verdicts>()> prejudge_;
  std::vector<std::pair<RowTest, bool>> tests_;
  RowSet left_out_;
  bool is_settled_ = false;
};

RelationshipBinder::RelationshipBinder(const Contract& contract, const Asset& asset,
                                       const cast::TypedSource& source, const Context& context,
                                       std::function<std::unique_ptr<Verdicts>()> prejudge)
    : contract_(contract),
      asset_(asset),
      source_(source),
      context_(context),
      parents_(std::make_shared<OwnParents>(std::move(prejudge))) {}

void RelationshipBinder::Bind(const contract::Relationship& relationship,
                              const cast::FieldRef* owner, SqlRules& sql, Rule& rule) const {
  const auto left_out = [parents = parents_.get()]() -> const RowSet& {
    return parents->left_out();
  };
  Binder binder(contract_, asset_, source_, sql, context_, left_out);
  const auto query = binder.Query(relationship, owner);
  if (!query) {
    rule.test = Skipped{query.error()};
    return;
  }
  RowTest test = sql.BindPositions(*query);
  if (binder.has_own_parents()) {
    parents_->Add(test, rule.severity == Severity::kError);
    test.prepare = [parents = parents_] { parents->Settle(); };
    rule.round = Round::kOwnParents;
  }
  rule.test = std::move(test);
}

}  // namespace lakepact::rules
