#include "front/tables/quarantine_condition.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <numeric>
#include <ranges>
#include <utility>

#include "check/cast/number_marks.h"
#include "check/cast/stored_field.h"
#include "check/masking/mask_values.h"
#include "contract/equality.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/stored_masks.h"
#include "run/pass/quarantine.h"
#include "run/slice/read_settings.h"
#include "schemas/arrow/periods.h"
#include "schemas/arrow/types.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"
#include "support/secrets/secrets.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;
using columnar::Rows;

constexpr auto kAddedColumns =
    std::to_array<std::string_view>({"_errors", "_source", "_row", "_run_id"});

Rows AllRows(int64_t count) {
  Rows rows(count);
  std::ranges::iota(rows, 0);
  return rows;
}

Rows Intersection(const Rows& a, const Rows& b) {
  Rows both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

template <typename Condition>
Rows SelectIn(const arrow::RecordBatch& text, const char* column, Condition condition) {
  const ArrayPtr values = text.GetColumnByName(column);
  return values ? columnar::SelectBytes(*columnar::ToText(columnar::Plain(values)), condition)
                : Rows();
}

// The rows of malformed records. `_errors` names them, but a contract may leave that column out.
// They are then recognised by having their whole text in one column.
Rows MalformedRows(const arrow::RecordBatch& text) {
  Rows named = SelectIn(text, "_errors",
                        [](std::string_view rules) { return rules.contains(".wellFormed\""); });
  const ArrayPtr errors = text.GetColumnByName("_errors");
  if (errors && errors->null_count() == 0) return named;
  std::vector<int> cells(text.num_rows());
  Rows records;
  for (int i = 0; i < text.num_columns(); ++i) {
    if (std::ranges::contains(kAddedColumns, text.column_name(i))) continue;
    const char* const name = text.column_name(i).c_str();
    for (const int32_t row : SelectIn(text, name, [](std::string_view) { return true; })) {
      ++cells[row];
    }
    records = columnar::Union(records, SelectIn(text, name, [](std::string_view cell) {
                                return cell.find_first_of(",;|\t\"{[") != std::string_view::npos;
                              }));
  }
  std::erase_if(records,
                [&](int32_t row) { return cells[row] > 1 || (errors && errors->IsValid(row)); });
  return columnar::Union(named, records);
}

// The rows that hold some value. The others have only their record's place in the source, and
// perhaps separators.
Rows RowsWithValues(const arrow::RecordBatch& text) {
  const auto is_value = [](std::string_view cell) {
    return cell != pipeline::kRedacted &&
           cell.find_first_not_of(",;|\t ") != std::string_view::npos;
  };
  Rows rows;
  for (int i = 0; i < text.num_columns(); ++i) {
    if (std::ranges::contains(kAddedColumns, text.column_name(i))) continue;
    rows = columnar::Union(rows, SelectIn(text, text.column_name(i).c_str(), is_value));
  }
  return rows;
}

// A quarantine that did not follow a rename has the values under either name. Null if it has none.
ArrayPtr FindText(const arrow::RecordBatch& text, const std::vector<std::string>& spellings) {
  ArrayPtr found;
  for (const std::string& name : spellings) {
    const ArrayPtr column = text.GetColumnByName(name);
    if (!column) continue;
    const ArrayPtr older = columnar::ToText(columnar::Plain(column));
    if (!found) {
      found = older;
      continue;
    }
    std::vector<std::string_view> values(found->length());
    for (int64_t row = 0; row < found->length(); ++row) {
      values[row] = columnar::ValueBytes(found->IsValid(row) ? *found : *older)[row];
    }
    found =
        columnar::WithNulls(columnar::TextArray(values),
                            Intersection(columnar::NullRows(*found), columnar::NullRows(*older)));
  }
  return found;
}

using RowsBySpellings = std::map<const cast::RecordedSpellings*, Rows>;

RowsBySpellings GroupBySpellings(const arrow::RecordBatch& text, const QuarantineRuns& runs) {
  static const cast::RecordedSpellings unrecorded;
  const ArrayPtr ids = FindText(text, {"_run_id"});
  if (!ids) return {{&unrecorded, AllRows(text.num_rows())}};
  const columnar::ValueBytes id_of(*ids);
  RowsBySpellings groups;
  for (int32_t row = 0; row < text.num_rows(); ++row) {
    const auto found = runs.spellings.find(id_of[row]);
    groups[found == runs.spellings.end() ? &unrecorded : found->second.get()].push_back(row);
  }
  return groups;
}

// `cells` in the plain spelling of the values that their runs read in them. A cell that its run
// could not read stays as it is. One that has two readings becomes null, and joins `doubtful`.
ArrayPtr AsTheirRunsRead(const ArrayPtr& cells, const contract::Field& plain,
                         const std::vector<std::string>& names, const RowsBySpellings& groups,
                         Rows& doubtful) {
  const columnar::ValueBytes written(*cells);
  std::vector<std::string_view> values(cells->length());
  for (int64_t row = 0; row < cells->length(); ++row) values[row] = written[row];
  Rows nulls = columnar::NullRows(*cells);
  // `values` points into these.
  std::vector<ArrayPtr> respelt;
  respelt.reserve(groups.size());
  for (const auto& [spellings, rows] : groups) {
    contract::Field field = plain;
    spellings->ApplyTo(names, field);
    if (spellings->DoubtsPoints(field)) {
      const Rows own = Intersection(rows, columnar::SelectBytes(*cells, cast::HasDoubtfulPoint));
      doubtful = columnar::Union(doubtful, own);
      nulls = columnar::Union(nulls, own);
    }
    if (contract::Equal(field.type, plain.type) && field.spelling == plain.spelling &&
        !field.constraints.format) {
      continue;
    }
    Diagnostics unused;
    const cast::Column cast = cast::Caster(field, unused).Cast(columnar::Take(cells, rows));
    const ArrayPtr& text = respelt.emplace_back(columnar::Plain(columnar::ToText(cast.values)));
    const columnar::ValueBytes read(*text);
    Rows null_words;
    for (const int32_t i : columnar::Difference(AllRows(std::ssize(rows)),
                                                cast::AtAnyDepth(cast, &cast::Column::failed))) {
      values[rows[i]] = read[i];
      if (text->IsNull(i)) null_words.push_back(rows[i]);
    }
    nulls = columnar::Union(nulls, null_words);
  }
  return columnar::WithNulls(columnar::TextArray(values), nulls);
}

std::vector<std::string> SpellingsOf(const DataField& field,
                                     const std::vector<paimon::TableSchema>& schemas) {
  std::vector<std::string> names = {pipeline::QuarantineName(field.name)};
  for (const paimon::TableSchema& schema : schemas) {
    const auto then = std::ranges::find(schema.fields, field.id, &DataField::id);
    if (then == schema.fields.end() || FindField(schemas.front().fields, then->name)) continue;
    std::string name = pipeline::QuarantineName(then->name);
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

void AddInnerNames(const DataType& type, std::map<int, std::string>& names) {
  for (const DataField& child : type.children) {
    if (type.root == TypeRoot::kRow) names[child.id] = child.name;
    AddInnerNames(child.type, names);
  }
}

std::map<std::string, std::string> RenamedInside(const DataField& field,
                                                 const std::vector<paimon::TableSchema>& schemas) {
  std::map<int, std::string> now;
  AddInnerNames(field.type, now);
  std::map<std::string, std::string> renamed;
  for (const paimon::TableSchema& schema : schemas) {
    const auto column = std::ranges::find(schema.fields, field.id, &DataField::id);
    if (column == schema.fields.end()) continue;
    std::map<int, std::string> then;
    AddInnerNames(column->type, then);
    for (const auto& [id, name] : then) {
      const auto same = now.find(id);
      if (same == now.end() || same->second == name) continue;
      std::string& present = renamed.try_emplace(name, same->second).first->second;
      if (present != same->second || std::ranges::contains(std::views::values(now), name)) {
        present.clear();
      }
    }
  }
  return renamed;
}

// A quarantine's JSON has the names that the nested fields had at the time. This replaces them by
// the present names, and adds to `unknown` the rows in which an old name is left.
ArrayPtr WithPresentNames(const ArrayPtr& json, const std::map<std::string, std::string>& renamed,
                          Rows& unknown) {
  if (!json || renamed.empty()) return json;
  std::vector<std::string> cells(json->length());
  const Rows left = columnar::SelectRows(*json, [&](int32_t row) {
    std::string& cell = cells[row] = columnar::ValueBytes(*json)[row];
    bool has_old_name = false;
    for (const auto& [then, now] : renamed) {
      const std::string key = fmt::format("\"{}\":", then);
      for (size_t at = cell.find(key); !now.empty() && at != std::string::npos;
           at = cell.find(key, at + now.size() + 2)) {
        cell.replace(at + 1, then.size(), now);
      }
      has_old_name |= cell.contains(fmt::format("\"{}\"", then));
    }
    return has_old_name;
  });
  unknown = columnar::Union(unknown, left);
  return columnar::WithNulls(columnar::TextArray({cells.begin(), cells.end()}),
                             columnar::NullRows(*json));
}

// The rows with a withheld cell. The value of a column that is empty in such a row may have shifted
// into that cell.
Rows RowsWithWithheld(const arrow::RecordBatch& text, const std::set<std::string>& redacted) {
  const auto is_withheld = [](std::string_view cell) { return cell == pipeline::kRedacted; };
  Rows rows;
  for (int i = 0; i < text.num_columns(); ++i) {
    const std::string& name = text.column_name(i);
    if (!redacted.contains(name)) {
      rows = columnar::Union(rows, SelectIn(text, name.c_str(), is_withheld));
    }
  }
  return rows;
}

}  // namespace

void QuarantineRuns::NoteSpellings(const std::vector<table::CommittedRun>& runs) {
  std::map<std::string, std::shared_ptr<const cast::RecordedSpellings>> by_record;
  for (const table::CommittedRun& each : runs) {
    const auto recorded = paimon::FindOption(each.run.properties, cast::kSpellingsProperty);
    const TextFlags flags =
        recorded ? TextFlags()
                 : RecordedFlags({.settings = source::ReadSettings::Find(each.run.properties)});
    auto& shared = by_record[recorded.value_or(Serialize(flags))];
    if (!shared) {
      shared = std::make_shared<const cast::RecordedSpellings>(
          recorded ? cast::RecordedSpellings::Parse(*recorded)
                   : cast::RecordedSpellings(FormatOf(flags)));
    }
    spellings[each.run.id] = shared;
  }
}

QuarantineCondition::QuarantineCondition(const paimon::Store& table,
                                         const paimon::TableSchema& schema,
                                         const RealCondition& condition,
                                         const std::vector<int>& columns,
                                         std::vector<std::string> names)
    : condition_(condition), names_(std::move(names)) {
  std::vector<paimon::TableSchema> schemas = {schema};
  for (int64_t id = schema.id - 1; id >= 0; --id) {
    if (table.fs().Stat(table.SchemaPath(id))) schemas.push_back(table.ReadSchema(id));
  }
  for (const auto& [path, mask] : table::HeldMasks(schema)) {
    if (mask.strategy == "redact") redacted_.insert(pipeline::QuarantineName(path));
  }
  Diagnostics unused;
  const table::PartitionColumns partitions = paimon::PartitionColumnsOf(schema);
  for (const int column : columns) {
    const DataField& own = schema.fields[column];
    const auto found = std::ranges::find(partitions, own.name, &table::PartitionColumn::name);
    const table::PartitionColumn origin =
        found == partitions.end() ? table::PartitionColumn{.source = own.name} : *found;
    const DataField& field = schema.fields[FindField(schema.fields, origin.source).value()];
    inputs_.push_back({own.name, SpellingsOf(field, schemas), RenamedInside(field, schemas),
                       cast::Caster(fields_.emplace_back(cast::CastField(field)), unused),
                       origin.period});
    types_.push_back(ToArrowType(own.type));
  }
}

// Whether an untested row holds anything depends on all of its columns.
std::vector<int> QuarantineCondition::ColumnsOf(const paimon::TableSchema& quarantine) {
  std::vector<int> columns(quarantine.fields.size());
  std::ranges::iota(columns, 0);
  return columns;
}

RealCondition::Verdict QuarantineCondition::Test(const arrow::RecordBatch& text,
                                                 const QuarantineRuns& runs,
                                                 const FindKeyed& find_keyed) const {
  const RowsBySpellings groups = GroupBySpellings(text, runs);
  // The rows with a number that has two readings. It may be part of a key that the purge follows,
  // so the whole row counts as untested.
  Rows doubtful;
  const Rows malformed = MalformedRows(text);
  const Rows withheld = RowsWithWithheld(text, redacted_);
  std::map<std::string, Rows> unknown;
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const auto& [input, type] : std::views::zip(inputs_, types_)) {
    Rows unread = malformed;
    ArrayPtr cells = WithPresentNames(FindText(text, input.spellings), input.renamed, unread);
    if (cells) {
      Rows own;
      cells = AsTheirRunsRead(cells, input.caster.field(), input.spellings, groups, own);
      unread = columnar::Union(columnar::Union(unread, own),
                               Intersection(withheld, columnar::NullRows(*cells)));
      doubtful = columnar::Union(doubtful, own);
    }
    const cast::Column cast =
        input.caster.Cast(cells ? cells : columnar::Nulls(arrow::utf8(), text.num_rows()));
    unknown[input.name] =
        cells ? columnar::Union(
                    columnar::Union(unread, cast::AtAnyDepth(cast, &cast::Column::failed)),
                    NearlyWanted(input.name, *cells))
              : AllRows(text.num_rows());
    // The cast gives integers at least 32 bits.
    const ArrayPtr values = table::PeriodsOf(columnar::Plain(cast.values), input.period);
    const ArrayPtr narrow = columnar::TryCast(values, type);
    columns.push_back(narrow ? narrow : values);
    fields.push_back(arrow::field(input.name, columns.back()->type()));
  }
  const auto rows = arrow::RecordBatch::Make(arrow::schema(fields), text.num_rows(), columns);
  RealCondition::Verdict verdict = condition_.Test(*rows, unknown);
  if (!malformed.empty()) {
    const Rows without_text = columnar::Difference(malformed, RowsWithValues(text));
    verdict.untested = columnar::Difference(verdict.untested, without_text);
  }
  const Rows named = SelectIn(text, "_source", [&](std::string_view path) {
    return std::ranges::any_of(names_,
                               [&](const std::string& name) { return path.contains(name); });
  });
  const Rows others =
      SelectIn(text, "_run_id", [&](std::string_view id) { return runs.foreign.contains(id); });
  verdict.untested =
      columnar::Difference(columnar::Union(verdict.untested, columnar::Union(named, doubtful)),
                           columnar::Union(verdict.matching, others));
  verdict.matching = columnar::Difference(verdict.matching, others);
  verdict.Follow(columnar::Difference(find_keyed(*rows), others));
  return verdict;
}

// Withheld cells, and those that a rule may have rejected for their case or their spaces alone.
Rows QuarantineCondition::NearlyWanted(const std::string& column, const arrow::Array& text) const {
  const auto [first, last] = condition_.parts().wanted.equal_range(AsciiLower(column));
  const auto wanted = std::views::values(std::ranges::subrange(first, last));
  const bool is_text =
      std::ranges::find(inputs_, column, &Input::name)->caster.stored_type()->id() ==
      arrow::Type::STRING;
  std::set<std::string, std::less<>> hashes;
  for (const std::string& value : wanted) {
    const std::string plain = AsciiLower(Trim(value));
    if (std::ranges::contains(wanted, plain)) continue;
    hashes.insert(table::NameDigest(table::FindSecret(table::Secret::kSalt).value_or("") + plain));
  }
  return columnar::SelectBytes(text, [&](std::string_view cell) {
    if (cell == pipeline::kRedacted || hashes.contains(cell)) return true;
    return is_text && !std::ranges::contains(wanted, cell) &&
           std::ranges::any_of(wanted, std::bind_front(EqualsIgnoreAsciiCase, Trim(cell)));
  });
}

}  // namespace lakepact::app
