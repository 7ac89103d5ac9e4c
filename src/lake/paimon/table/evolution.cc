#include "lake/paimon/table/evolution.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "lake/paimon/table/column_rules.h"
#include "lake/paimon/table/columns.h"

namespace lakepact::table {
namespace {

// In the order in which they identify a field.
constexpr auto kIdNotes = std::to_array<std::string_view>({"iceberg-id", "paimon-id", "id"});

struct Change {
  // As `lakepact diff` names it.
  std::string_view kind;
  std::string path;
  std::string text;
  // Empty if the table can follow.
  std::string remedy;
};

// A field of the definition, and the stored one that it stands for.
struct Place {
  std::string path;
  // The stored field's id, with a suffix for the child of a collection.
  std::string owner;
  // As `PinnedAs` gives it.
  std::string_view pinned;
  // The stored rows have no value here, because an enclosing field was masked as a whole.
  bool is_hidden = false;
};

std::string NoteKey(std::string_view owner, std::string_view note) {
  return fmt::format("{}{}.{}", kNotePrefix, owner, note);
}

std::string Bare(DataType type) {
  type.nullable = true;
  return ToString(type);
}

bool Fits(DataType given, DataType stored) {
  given.nullable = stored.nullable = true;
  return FindDifferences({{.type = std::move(given)}}, {{.type = std::move(stored)}}).empty();
}

class Evolver {
 public:
  // `table` is its name if it has commits, and otherwise empty.
  Evolver(const paimon::TableSchema& stored, const Definition& definition, std::string table = "")
      : before_(stored), definition_(definition), table_(std::move(table)), schema_(stored) {
    DataType row{.root = TypeRoot::kRow, .children = stored.fields};
    FollowRow({.root = TypeRoot::kRow, .children = definition.fields}, row, {});
    schema_.fields = std::move(row.children);
    FollowColumns(stored, schema_);
    if (!definition.comment.empty()) schema_.comment = definition.comment;
  }

  const paimon::TableSchema& schema() const { return schema_; }
  const std::vector<Change>& changes() const { return changes_; }
  const std::map<std::string, DataType>& fixed_types() const { return fixed_types_; }

 private:
  std::string Given(const std::string& path, std::string_view note) const {
    if (!definition_.notes) return "";
    const auto notes = definition_.notes->find(path);
    if (notes == definition_.notes->end()) return "";
    return paimon::FindOption(notes->second, note).value_or("");
  }

  std::string Stored(std::string_view owner, std::string_view note) const {
    return paimon::FindOption(before_.options, NoteKey(owner, note)).value_or("");
  }

  // Under another field id, the same name is another column.
  bool FieldIdsAgree(const std::string& path, const DataField& stored) const {
    return std::ranges::all_of(std::span(kIdNotes).first(2), [&](std::string_view note) {
      const std::string given = Given(path, note);
      const std::string had = Stored(fmt::to_string(stored.id), note);
      return given.empty() || had.empty() || given == had;
    });
  }

  // For each given field, the index of its stored one.
  std::vector<std::optional<size_t>> Match(const DataType& given, const DataType& stored,
                                           const std::string& parent) const {
    std::vector<std::optional<size_t>> matches(given.children.size());
    const auto by = [&](const auto& is_same) {
      for (size_t i = 0; i < matches.size(); ++i) {
        const std::string path = ChildPath(parent, given, i);
        for (size_t j = 0; j < stored.children.size() && !matches[i]; ++j) {
          const DataField& field = stored.children[j];
          if (is_same(path, given.children[i].name == field.name, field) &&
              !std::ranges::contains(matches, std::optional(j)) && FieldIdsAgree(path, field)) {
            matches[i] = j;
          }
        }
      }
    };
    for (const std::string_view note : kIdNotes) {
      // Of several fields that share an id, each keeps its name if it can.
      for (const bool any_name : {false, true}) {
        by([&](const std::string& path, bool same_name, const DataField& field) {
          if (!any_name && !same_name) return false;
          const std::string id = Given(path, note);
          return !id.empty() && id == Stored(fmt::to_string(field.id), note);
        });
      }
    }
    by([](const std::string&, bool same_name, const DataField&) { return same_name; });
    return matches;
  }

  void FollowRow(const DataType& given, DataType& stored, const Place& parent) {
    const std::vector<std::optional<size_t>> matches = Match(given, stored, parent.path);
    for (size_t j = 0; j < stored.children.size(); ++j) {
      if (std::ranges::contains(matches, std::optional(j))) continue;
      const DataField& field = stored.children[j];
      if (parent.path.empty() && IsDerived(paimon::PartitionColumnsOf(before_), field.name))
        continue;
      ReportAbsent(field, ChildPath(parent.path, stored, j),
                   FindField(given.children, field.name).has_value());
    }
    for (size_t i = 0; i < matches.size(); ++i) {
      const DataField& wanted = given.children[i];
      Place place{.path = ChildPath(parent.path, given, i),
                  .pinned = parent.pinned,
                  .is_hidden = Hides(parent)};
      if (!matches[i]) {
        ReportAdded(wanted, place);
        AppendField(wanted, stored.children, schema_.highest_field_id);
      }
      DataField& field = stored.children[matches[i].value_or(stored.children.size() - 1)];
      place.owner = fmt::to_string(field.id);
      if (parent.path.empty() && matches[i]) place.pinned = PinnedAs(before_, field.name);
      FollowName(wanted, field, place);
      FollowType(wanted.type, field.type, place);
    }
  }

  void ReportAbsent(const DataField& field, const std::string& path, bool name_is_reused) {
    const std::string drop = fmt::format("run `table alter --drop-column {}` first", path);
    if (name_is_reused) {
      Add("field-removed", path, "another field takes this column's name", drop);
    } else if (!field.type.nullable || field.default_value) {
      Add("field-removed", path,
          field.type.nullable ? "it is missing, and the table gives it a default value"
                              : "it is missing, and the table requires it",
          PinnedAs(before_, path).empty() ? drop + ", or --rename-column if it has a new name"
                                          : "keep the column");
    } else if (definition_.notes) {
      Add("field-removed", path, "it stays in the table, and is null in new rows");
    }
  }

  void ReportAdded(const DataField& field, const Place& place) {
    const std::string text = fmt::format("added as {}", ToString(field.type));
    if (!place.pinned.empty()) return AddPinned("field-added", text, place);
    if (field.type.nullable) return Add("field-added", place.path, text);
    Add("field-added", place.path, text + ", but the table's rows have no value for it",
        "make it optional");
  }

  void FollowName(const DataField& given, DataField& stored, const Place& place) {
    if (given.description) stored.description = given.description;
    if (given.name == stored.name) return;
    AddPinned("field-renamed", fmt::format("renamed from \"{}\"", stored.name), place);
    stored.name = given.name;
  }

  void FollowType(const DataType& given, DataType& stored, const Place& place) {
    FollowNotes(place);
    // A key column stays NOT NULL even if the definition allows nulls, since each of its values is
    // checked as it is written.
    if (given.nullable && !stored.nullable && place.pinned != "a map's key" &&
        !std::ranges::contains(before_.primary_keys, place.path)) {
      Add("nullability-changed", place.path, "may now be null");
      stored.nullable = true;
    }
    if (given.root == stored.root && IsNested(given)) {
      return given.root == TypeRoot::kRow ? FollowRow(given, stored, place)
                                          : FollowCollection(given, stored, place);
    }
    if (Fits(given, stored)) return;
    const std::string text = fmt::format("{} becomes {}", Bare(stored), Bare(given));
    const bool promotes = Promotes(stored, given);
    // As a double, a stored 0.1 would read 0.10000000149.
    if (!promotes || !place.pinned.empty() || stored.root == TypeRoot::kFloat) {
      fixed_types_[place.path] = stored;
    }
    if (!promotes) {
      return Add("type-changed", place.path, text + ", which is no widening",
                 "keep the type, or give the new one to a column of another name");
    }
    AddPinned("type-changed", text, place);
    const bool nullable = stored.nullable;
    stored = given;
    stored.nullable = nullable;
  }

  void FollowCollection(const DataType& given, DataType& stored, const Place& place) {
    for (size_t i = 0; i < given.children.size(); ++i) {
      const bool is_key = i == 0 && given.root != TypeRoot::kArray;
      FollowType(given.children[i].type, stored.children[i].type,
                 {.path = ChildPath(place.path, given, i),
                  .owner = ChildPath(place.owner, given, i),
                  .pinned = is_key ? "a map's key" : place.pinned,
                  .is_hidden = Hides(place)});
    }
  }

  void FollowNotes(const Place& place) {
    if (!definition_.notes) return;
    for (const std::string_view note : kIdNotes) {
      const std::string id = Given(place.path, note);
      if (!id.empty()) schema_.options[NoteKey(place.owner, note)] = id;
    }
    FollowMask(place);
    const auto notes = definition_.notes->find(place.path);
    if (notes != definition_.notes->end() && notes->second.contains(kHeldNote)) {
      SetNote(place, kHeldNote, notes->second.at(kHeldNote));
    }
  }

  bool Hides(const Place& place) const {
    return place.is_hidden || (!place.owner.empty() && !Stored(place.owner, kMaskNote).empty());
  }

  void SetNote(const Place& place, std::string_view note, const std::string& value) {
    schema_.options.erase(NoteKey(place.owner, note));
    if (!value.empty()) schema_.options[NoteKey(place.owner, note)] = value;
  }

  // Whether the values arrive with this mask applied already. That is so for a quarantine, which
  // applies no mask of its own.
  bool ComesMasked(const Place& place, const std::string& strategy) const {
    const std::string note = Given(place.path, kHeldNote);
    return !note.empty() && ParseMasks(note)[""].strategy == strategy;
  }

  void FollowMask(const Place& place) {
    const std::string given = Given(place.path, kMaskNote);
    const std::string had = Stored(place.owner, kMaskNote);
    if (given.empty()) {
      if (had.empty() || place.is_hidden || ComesMasked(place, had)) return;
      return Add(
          "mask-removed", place.path, fmt::format("this write lacks the mask {}", had),
          fmt::format("pass --mask {}={}, or name the mask none to take it off", place.path, had));
    }
    const std::string mask = given == "none" ? "" : given;
    SetNote(place, kMaskNote, mask);
    SetNote(place, kFormatNote, Given(place.path, kFormatNote));
    if (mask == had || table_.empty() || place.is_hidden ||
        std::stoi(place.owner) > before_.highest_field_id) {
      return;
    }
    const std::string text =
        fmt::format("the mask {} becomes {}", had.empty() ? "none" : had, given);
    if (mask.empty()) return AddPinned("mask-removed", text, place);
    if (!place.pinned.empty()) return AddPinned("mask-changed", text, place);
    if ((had == "hash" || had == "partial") && mask != "redact" && mask != "nullify") {
      return Add(
          "mask-changed", place.path, text + ", but the real values are not stored",
          "keep the mask, since `lakepact table mask` can only redact or nullify such a column");
    }
    Add("mask-changed", place.path, text + ", but the stored rows have not been through it",
        fmt::format("mask them first with `lakepact table mask {} --mask {}={}{}`", table_,
                    place.path, mask, FormatFlag(place)));
  }

  std::string FormatFlag(const Place& place) const {
    const std::string format = Given(place.path, kFormatNote);
    if (format.empty() || format == kDefaultFormat) return "";
    return fmt::format(" --mask-format '{}={}'", place.path, format);
  }

  void Add(std::string_view kind, std::string path, std::string text, std::string remedy = "") {
    changes_.push_back({kind, std::move(path), std::move(text), std::move(remedy)});
  }

  // A change that only a pinned field cannot follow.
  void AddPinned(std::string_view kind, const std::string& text, const Place& place) {
    if (place.pinned.empty()) return Add(kind, place.path, text);
    Add(kind, place.path, fmt::format("{}, but it is {}", text, place.pinned), "undo this change");
  }

  const paimon::TableSchema& before_;
  const Definition& definition_;
  std::string table_;
  paimon::TableSchema schema_;
  std::vector<Change> changes_;
  std::map<std::string, DataType> fixed_types_;
};

void RefuseBreaking(const std::vector<Change>& changes, const std::string& table) {
  std::string diff;
  std::string remedies;
  for (const Change& change : changes) {
    diff += fmt::format("{} \"{}\": {} [{}{}]", diff.empty() ? "" : ";", change.path, change.text,
                        change.kind, change.remedy.empty() ? "" : ", breaking");
    if (!change.remedy.empty()) {
      remedies += fmt::format("for \"{}\", {}; ", change.path, change.remedy);
    }
  }
  if (remedies.empty()) return;
  throw Error(codes::kSchemaMismatch,
              fmt::format("the table {} cannot follow these changes:{}", table, diff),
              remedies + "or write to a new table");
}

Diagnostic Notice(const Change& change, const std::string& table) {
  if (change.kind == "field-removed") {
    return {.code = codes::kColumnLeftOut,
            .severity = Severity::kWarning,
            .message = fmt::format("the contract lacks \"{}\": {}", change.path, change.text),
            .hint = fmt::format("remove it with `lakepact table alter {} --drop-column {}`; to "
                                "rename a column, keep its id in the contract",
                                table, change.path)};
  }
  return {.code = codes::kSchemaEvolved,
          .severity = Severity::kInfo,
          .message = fmt::format("\"{}\" of {}: {}", change.path, table, change.text)};
}

}  // namespace

Evolution Evolve(const paimon::TableSchema& stored, const Definition& definition,
                 const Location& location, bool has_commits) {
  const std::string table = fmt::format("{}.{}", location.database, location.name);
  const Evolver evolver(stored, definition, has_commits ? table : "");
  RefuseBreaking(evolver.changes(), table);
  Evolution evolution{.schema = evolver.schema()};
  Succeed(stored, evolution.schema);
  for (const Change& change : evolver.changes()) evolution.notices.push_back(Notice(change, table));
  return evolution;
}

void RefuseNewMasks(const paimon::TableSchema& stored, const Definition& definition,
                    const Location& location) {
  const std::string table = fmt::format("{}.{}", location.database, location.name);
  std::vector<Change> changes = Evolver(stored, definition, table).changes();
  std::erase_if(changes, [](const Change& change) { return change.kind != "mask-changed"; });
  RefuseBreaking(changes, table);
}

std::map<std::string, DataType> TypesThatCannotFollow(const paimon::TableSchema& stored,
                                                      const Definition& definition) {
  return Evolver(stored, definition).fixed_types();
}

StoredMasks FollowMasks(const paimon::TableSchema& stored, Definition definition) {
  if (definition.notes) {
    for (auto& [path, notes] : *definition.notes) notes.erase(kMaskNote);
  }
  return MasksOf(Evolver(stored, definition).schema());
}

void RecordNotes(const Definition& definition, paimon::TableSchema& schema) {
  if (definition.notes) schema.options = Evolver(schema, definition).schema().options;
}

}  // namespace lakepact::table
