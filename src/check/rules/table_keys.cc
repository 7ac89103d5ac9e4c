#include "check/rules/table_keys.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "check/rules/key_bounds.h"
#include "check/rules/key_column.h"
#include "check/rules/lacking.h"
#include "check/rules/row_tables.h"
#include "check/rules/sql_rules.h"
#include "support/base/row_position.h"
#include "support/sql/batch_query.h"

namespace lakepact::rules {
namespace {

using contract::Field;
using contract::Mask;
using sql::QuoteIdentifier;
using Write = KeptRows::Write;

// Such as `k0, k1`. `pattern` has `{0}` for the number.
std::string Series(size_t count, std::string_view pattern, std::string_view glue = ", ") {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += fmt::format("{}{}", i == 0 ? "" : glue, fmt::format(fmt::runtime(pattern), i));
  }
  return text;
}

// The other masks leave nothing of a stored value to compare.
bool IsComparable(const cast::FieldRef& field) {
  return !field.IsConfidential() ||
         (field.path.size() == 1 && (IsTextMasked(field.field(), Mask::kHash) ||
                                     IsTextMasked(field.field(), Mask::kEncrypt)));
}

// The input and the stored rows for one key. Both have the columns `p` for the position, which is
// -1 for a stored row, `k0` and so on for the key, `g0` for what decides which rows a new row
// replaces, and `o0` for what orders the rows of a primary key.
struct Sides {
  std::string columns;
  size_t width = 0;
  size_t groups = 0;
  size_t orders = 0;
  std::vector<const Field*> fields;
  KeyBounds bounds;
  std::string input;
  // Empty if no stored row can have one of the input's keys.
  std::string stored;

  std::string key() const { return Series(width, "k{0}"); }
  std::string has_key() const { return Series(width, "k{0} IS NOT NULL", " AND "); }
};

// Takes rows in the order of their positions, as loading their inputs one by one would.
class Turns {
 public:
  explicit Turns(size_t keys) : taken_(keys) {}

  // A row's key at `index`, named by the first position that has it.
  struct Claim {
    size_t index = 0;
    int64_t key = 0;
  };

  bool IsTaken(int64_t position, const Claim& claim) {
    if (std::exchange(input_, position >> kRowBits) != position >> kRowBits) {
      for (Taken& taken : taken_) {
        taken.before.Add(taken.now);
        taken.now.Clear();
      }
    }
    return taken_[claim.index].before.Contains(claim.key);
  }

  void Take(const Claim& claim) { taken_[claim.index].now.Add(claim.key); }

 private:
  struct Taken {
    RowSet before;
    RowSet now;
  };
  std::vector<Taken> taken_;
  int64_t input_ = -1;
};

}  // namespace

// One look at the input and the stored rows. It starts the SQL engine only if bounds do not tell.
class TableKeys::Search {
 public:
  Search(const TableKeys& owner, const std::vector<Key>& keys)
      : owner_(owner), keys_(keys), layout_(owner.Layout()) {}

  void Run() {
    sides_.reserve(keys_.size());
    for (const Key& key : keys_) sides_.push_back(Open(key));
    if (layout_.write == Write::kMerge) return SettleMerge();
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (!sides_[i].stored.empty()) Pick(StoredRepeats(sides_[i]), keys_[i]);
    }
    if (layout_.one_by_one && owner_.source_.inputs().size() > 1) SettleInputs();
  }

 private:
  sql::Connection& connection() {
    if (!connection_) {
      const sql::Database::Options options{.memory_limit = owner_.memory_limit_,
                                           .poll = [this] { owner_.source_.ThrowIfCancelled(); }};
      connection_.emplace(database_.emplace(options));
    }
    return *connection_;
  }

  std::string Select(const Sides& sides, sql::TableSource rows, bool is_stored) {
    const Context& context = owner_.context_;
    for (const Field* field : sides.fields) {
      if (IsTextMasked(*field, Mask::kHash) && context.kept != nullptr) {
        rows = Converted(std::move(rows), field->stored_name(),
                         is_stored ? context.hash_rest : context.HashOf(*field));
      } else if (IsTextMasked(*field, Mask::kEncrypt) && is_stored) {
        rows = Converted(std::move(rows), field->stored_name(), context.decrypt);
      }
    }
    if (!is_stored) rows.estimated_rows = sides.bounds.rows;
    connection();
    return fmt::format("(SELECT {} AS p{} FROM {})", is_stored ? "-1" : sql::kPosition,
                       sides.columns, database_->AddSource(std::move(rows)));
  }

  const std::string& Input(Sides& sides) {
    if (sides.input.empty()) sides.input = Select(sides, AsTable(owner_.source_), false);
    return sides.input;
  }

  size_t AddColumns(const std::vector<std::string>& names, char letter, Sides& sides) const {
    size_t count = 0;
    for (const Field& field : owner_.asset_.fields) {
      const auto found = std::ranges::find(names, field.stored_name());
      if (found == names.end()) continue;
      ++count;
      sides.columns +=
          fmt::format(", {} AS {}{}", layout_.Replacing(*found, QuoteIdentifier(*found)), letter,
                      found - names.begin());
      if (!std::ranges::contains(sides.fields, &field)) sides.fields.push_back(&field);
    }
    return count;
  }

  Sides Open(const Key& key) {
    Sides sides{.bounds = FindKeyBounds(owner_.source_, key.fields)};
    for (const cast::FieldRef& field : key.fields) {
      const KeyColumn column = KeyColumn::Of(owner_.asset_, field);
      sides.columns += fmt::format(
          ", {} AS k{}",
          field.path.size() == 1 ? QuoteIdentifier(field.name) : column.ComparedWith(column),
          sides.width++);
      if (!std::ranges::contains(sides.fields, column.top())) sides.fields.push_back(column.top());
    }
    if (sides.fields.size() < key.fields.size()) sides.bounds.filter = {};
    const bool merges = layout_.write == Write::kMerge;
    sides.groups = AddColumns(merges ? owner_.asset_.primary_key : layout_.replaced_by, 'g', sides);
    if (merges) sides.orders = AddColumns(OrderColumns(), 'o', sides);
    KeptRows* const kept = owner_.context_.kept;
    if (kept == nullptr || sides.bounds.rows == 0 ||
        !std::ranges::all_of(key.fields, IsComparable)) {
      return sides;
    }
    if (auto rows = kept->Read(sides.fields, sides.bounds.filter)) {
      sides.stored = Select(sides, *std::move(rows), /*is_stored=*/true);
    }
    return sides;
  }

  // Without repeats.
  std::vector<std::string> OrderColumns() const {
    std::vector<std::string> names;
    for (const std::string& name : owner_.changes_.order_columns) {
      if (!std::ranges::contains(names, name)) names.push_back(name);
    }
    return names;
  }

  bool Finds(const std::string& query) {
    bool found = false;
    sql::ForEachPosition(connection(), query + " LIMIT 1", [&](int64_t) { found = true; });
    return found;
  }

  void Pick(const std::string& query, const Key& key) {
    sql::ForEachPosition(connection(), query, [&](int64_t position) { key.picks->Add(position); });
  }

  // Adds the rows that the keys have rejected so far, and says whether any is new.
  bool RejectPicks(Verdicts& verdicts) const {
    const int64_t before = verdicts.rejected.size();
    for (const Key& key : keys_) {
      if (key.rejects) verdicts.rejected.Add(*key.picks);
    }
    return verdicts.rejected.size() > before;
  }

  std::string StoredRepeats(Sides& sides) {
    std::string kept = sides.stored;
    if (layout_.write == Write::kOverwrite) {
      kept = fmt::format(
          "(SELECT kept.* FROM {} AS kept ANTI JOIN (SELECT DISTINCT {} FROM {}) AS written ON {})",
          kept, Series(sides.groups, "g{0}"), Input(sides),
          Series(sides.groups, "kept.g{0} IS NOT DISTINCT FROM written.g{0}", " AND "));
    }
    return fmt::format("SELECT p FROM {} SEMI JOIN {} USING ({})", Input(sides), kept, sides.key());
  }

  void SettleInputs() {
    std::vector<std::string> shared;
    for (size_t i = 0; i < keys_.size(); ++i) {
      Sides& sides = sides_[i];
      if (!sides.bounds.inputs_may_overlap) continue;
      const std::string keys = fmt::format(
          "SELECT min(p) AS first_p, {0} FROM {1} WHERE {2} GROUP BY {0} "
          "HAVING min(p) >> {3} <> max(p) >> {3}",
          sides.key(), Input(sides), sides.has_key(), kRowBits);
      if (!Finds(keys)) continue;
      shared.push_back(fmt::format("SELECT p, {}::BIGINT, first_p FROM {} JOIN ({}) USING ({})", i,
                                   Input(sides), keys, sides.key()));
    }
    if (shared.empty()) return;
    const std::unique_ptr<Verdicts> verdicts = owner_.prejudge_();
    RejectPicks(*verdicts);
    TakeTurns(fmt::format("FROM ({}) ORDER BY 1", fmt::join(shared, " UNION ALL ")),
              verdicts->rejected);
  }

  // `query` gives a position, a key's index and the first position with that key's value.
  void TakeTurns(const std::string& query, const RowSet& rejected) {
    Turns turns(keys_.size());
    int64_t position = -1;
    std::vector<Turns::Claim> claims;
    const auto finish_row = [&] {
      bool is_accepted = !rejected.Contains(position);
      for (const Turns::Claim& claim : claims) {
        if (!turns.IsTaken(position, claim)) continue;
        keys_[claim.index].picks->Add(position);
        is_accepted = is_accepted && !keys_[claim.index].rejects;
      }
      for (const Turns::Claim& claim : claims) {
        if (is_accepted) turns.Take(claim);
      }
      claims.clear();
    };
    connection().Query(query, {}, [&](const arrow::RecordBatch& rows) {
      const auto column = [&](int i) { return rows.column_data(i)->GetValues<int64_t>(1); };
      for (int64_t row = 0; row < rows.num_rows(); ++row) {
        if (column(0)[row] != position) finish_row();
        position = column(0)[row];
        claims.push_back({static_cast<size_t>(column(1)[row]), column(2)[row]});
      }
      return true;
    });
    finish_row();
  }

  // `input`, and the stored rows that share a key with the whole input.
  std::string WithStored(const std::string& input, Sides& sides) {
    if (sides.stored.empty()) return input;
    return fmt::format("(FROM {} UNION ALL SELECT kept.* FROM {} AS kept SEMI JOIN {} USING ({}))",
                       input, sides.stored, Input(sides), sides.key());
  }

  bool KeysRepeat() const { return owner_.changes_.has_winner || owner_.changes_.one_by_one; }

  bool HasRivals(Sides& sides) {
    if (sides.bounds.rows == 0 || (sides.stored.empty() && !KeysRepeat())) return false;
    return Finds(fmt::format(
        "SELECT max(p) FROM {0} WHERE {1} GROUP BY {2} HAVING min(row({3})) <> max(row({3}))",
        WithStored(Input(sides), sides), sides.has_key(), sides.key(),
        Series(sides.groups, "g{0}")));
  }

  // The changes that leave the stored value of one of the key's columns as it is.
  void FindLacking(const Key& key, const RowSet& deletes, RowSet& found) const {
    std::vector<int> columns;
    std::vector<Lacking> lacking;
    for (const cast::FieldRef& field : key.fields) {
      Lacking each(owner_.asset_, owner_.source_, field.path.front());
      if (!each.possible() || std::ranges::contains(columns, field.path.front())) continue;
      columns.push_back(field.path.front());
      lacking.push_back(std::move(each));
    }
    if (columns.empty()) return;
    const cast::TypedSource::Scan scan = owner_.source_.StartScan(columns);
    const cast::TypedSource::Reader read = scan.new_reader();
    for (cast::Batch batch; read(batch);) {
      for (size_t i = 0; i < columns.size(); ++i) {
        // A step's default is a value, which a new key takes.
        const columnar::Rows nulls = columnar::NullRows(*batch.columns[columns[i]].values);
        const columnar::Rows given = columnar::Difference(nulls, lacking[i].In(batch, i));
        found.Add(batch, columnar::Difference(nulls, columnar::Union(given, deletes.In(batch))));
      }
    }
  }

  // Of the newest rows of all primary keys that share a value, the one whose key had the value
  // before keeps it, or else the first. Rejecting a row leaves its key's older row in place, which
  // may then share a value with another row.
  std::string Losers(Sides& sides, const Verdicts& verdicts, const RowSet& lacking) {
    sql::TableSource accepted =
        Without(AsTable(owner_.source_), [&]() -> const RowSet& { return verdicts.rejected; });
    sql::TableSource upserts =
        Without(accepted, [&]() -> const RowSet& { return verdicts.deletes; });
    const std::string live = Select(sides, std::move(upserts), false);
    const std::string changes = Select(
        sides, Without(std::move(accepted), [&]() -> const RowSet& { return lacking; }), false);
    const std::string newest = fmt::format(
        "SELECT *, bool_or(p < 0) OVER (PARTITION BY {0}, {1}) AS held FROM {2} "
        "QUALIFY dense_rank() OVER (PARTITION BY {0} ORDER BY {3} p DESC) = 1",
        Series(sides.groups, "g{0}"), sides.key(), WithStored(changes, sides),
        Series(sides.orders, "o{0} DESC NULLS LAST, ", ""));
    return fmt::format(
        "SELECT p FROM ({0}) WHERE {1} AND (p < 0 OR p IN (SELECT p FROM {2})) "
        "QUALIFY NOT held AND dense_rank() OVER (PARTITION BY {3} ORDER BY held DESC, p) > 1 "
        "AND bool_or(held OR {4}) OVER (PARTITION BY {3})",
        newest, sides.has_key(), live, sides.key(), KeysRepeat());
  }

  void SettleMerge() {
    std::vector<size_t> contested;
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (HasRivals(sides_[i])) contested.push_back(i);
    }
    if (contested.empty()) return;
    const std::unique_ptr<Verdicts> verdicts = owner_.prejudge_();
    std::vector<RowSet> lacking(keys_.size());
    for (const size_t i : contested) FindLacking(keys_[i], verdicts->deletes, lacking[i]);
    for (bool changed = true; std::exchange(changed, false);) {
      for (const size_t i : contested) {
        Pick(Losers(sides_[i], *verdicts, lacking[i]), keys_[i]);
        changed = RejectPicks(*verdicts) || changed;
      }
    }
  }

  const TableKeys& owner_;
  const std::vector<Key>& keys_;
  KeptRows::Layout layout_;
  std::vector<Sides> sides_;
  std::optional<sql::Database> database_;
  std::optional<sql::Connection> connection_;
};

TableKeys::TableKeys(const contract::Asset& asset, const cast::TypedSource& source,
                     const Changes& changes, const Context& context, int64_t memory_limit,
                     Prejudge prejudge)
    : asset_(asset),
      source_(source),
      changes_(changes),
      context_(context),
      memory_limit_(memory_limit),
      prejudge_(std::move(prejudge)) {}

KeptRows::Layout TableKeys::Layout() const {
  return context_.kept != nullptr ? context_.kept->layout()
                                  : KeptRows::Layout{.write = Write::kMerge};
}

RowTest TableKeys::Add(std::vector<cast::FieldRef> key, bool rejects) {
  const auto picks = std::make_shared<RowSet>();
  keys_.push_back({std::move(key), rejects, picks});
  RowTest test{.pick = [picks](const cast::Batch& batch) { return picks->In(batch); },
               .prepared = picks};
  KeptRows* const kept = context_.kept;
  if (kept != nullptr && rejects) kept->rejects_more = [this] { return RejectsMore(); };
  const bool has_rows = kept != nullptr && kept->MayHaveRows();
  if (has_rows || Layout().one_by_one || changes_.has_winner || changes_.one_by_one) {
    test.prepare = [this] { std::call_once(settled_, [&] { Search(*this, keys_).Run(); }); };
  }
  return test;
}

bool TableKeys::RejectsMore() const {
  std::vector<Key> anew = keys_;
  for (Key& key : anew) key.picks = std::make_shared<RowSet>();
  Search(*this, anew).Run();
  RowSet rejected;
  const auto add = [&](const std::vector<Key>& keys) {
    for (const Key& key : keys) {
      if (key.rejects) rejected.Add(*key.picks);
    }
    return rejected.size();
  };
  const int64_t before = add(keys_);
  return add(anew) > before;
}

}  // namespace lakepact::rules
