#include "check/infer/fields.h"

#include <fmt/format.h>
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "check/cast/comma_evidence.h"
#include "check/cast/input_spelling.h"
#include "check/cast/number_marks.h"
#include "check/cast/spelling.h"
#include "check/infer/profile.h"
#include "contract/epoch.h"
#include "contract/personal_data.h"
#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/columnar/select.h"

namespace lakepact::infer {
namespace {

constexpr size_t kMaxColumns = 10'000;
constexpr int kMaxNestedFields = 10'000;

void Warn(std::string message, std::string hint, Diagnostics& findings) {
  findings.Add({.code = codes::kInferred,
                .severity = Severity::kWarning,
                .message = std::move(message),
                .hint = std::move(hint)});
}

void AskForReview(const contract::Field& field, const std::string& name, Diagnostics& findings) {
  if (field.mask != contract::Mask::kNone) {
    Warn(fmt::format("\"{}\" is classified as PII, so a run masks it", name),
         "name another mask, or remove its classification to store the real values", findings);
    return;
  }
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    AskForReview(field.type.children[i], name + contract::ChildSuffix(field.type, i), findings);
  }
}

using TypeCounts = std::function<void(contract::Epoch, std::vector<CountedField>)>;

class TableProfile {
 public:
  TableProfile(const std::vector<source::Input>& inputs, const contract::InputSpelling& spelling)
      : inputs_(inputs), spelling_(spelling) {
    for (const source::Input& input : inputs) {
      std::vector<bool> taken(kMaxColumns);
      for (const std::string& name : input.columns) {
        const std::optional<size_t> column = ColumnFor(name);
        if (column && taken[*column]) RefuseTwins(*column);
        if (column) taken[*column] = true;
      }
    }
  }

  const std::vector<std::string>& names() const { return names_; }

  // The batch holds the columns that `names` gave before the scan, then JSON's whole records.
  void Add(const source::Batch& batch) {
    malformed_ += std::ssize(batch.malformed);
    rows_ += batch.rows - std::ssize(batch.malformed);
    if (batch.rows == 0) return;
    const size_t width = batch.columns.size() - 1;
    const source::Input& input = inputs_[batch.input];
    if (input.is_json()) {
      AddRecords(*batch.columns.back());
    } else if (input.is_typed()) {
      for (size_t i = 0; i < width; ++i) {
        if (batch.columns[i]) columns_[i].AddTyped(WithoutNullWords(batch.columns[i]), room_);
      }
    } else {
      ParallelFor(width, [&](size_t i) {
        if (!batch.columns[i]) return;
        const columnar::ArrayPtr text = cast::RespellUntyped(batch.columns[i], spelling_);
        columns_[i].AddText(text);
        if (spelling_.decimal_char.empty()) commas_[i].Add(*text);
        NoteAddresses(batch.columns[i], addresses_[i]);
      });
    }
  }

  // `type_counts` gets the number fields, if the input's date format is an epoch.
  std::vector<contract::Field> Finish(const std::vector<std::string>& left_out,
                                      const TypeCounts& type_counts, Diagnostics& findings) const {
    if (columns_.empty()) {
      throw Error(codes::kUnsupported, "the data has no named columns",
                  "give a file with a header line, or with JSON objects");
    }
    if (rows_ == 0) Warn("the data has no rows, so every column is text", "", findings);
    if (has_unnamed_) {
      Warn("a column whose name is empty or not UTF-8 is left out", "name it to keep it", findings);
    }
    if (malformed_ > 0) {
      Warn(fmt::format("malformed records are left out: {}", malformed_),
           "they fail any contract; \"lakepact check\" shows where they are", findings);
    }
    std::vector<contract::Field> fields;
    fields.reserve(columns_.size());
    std::vector<CountedField> numbers;
    const auto is_left_out = [&](const contract::Field& field) {
      return source::FindColumn(left_out, field.stored_name()).has_value();
    };
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::optional<Profile>& addresses = addresses_[i];
      const Profile& column = addresses ? *addresses : columns_[i];
      AskForReview(fields.emplace_back(column.ToField(rows_)), column.name(), findings);
      if (!is_left_out(fields.back())) column.ListNumbers(fields.back(), column.name(), numbers);
    }
    if (const auto epoch = contract::EpochNamed(spelling_.date_format)) {
      type_counts(*epoch, std::move(numbers));
    }
    SettleDecimalCommas(fields, findings);
    std::erase_if(fields, is_left_out);
    return fields;
  }

 private:
  columnar::ArrayPtr WithoutNullWords(const columnar::ArrayPtr& values) const {
    return cast::RespellUntyped(values, {.null_values = spelling_.null_values});
  }

  void NoteAddresses(const columnar::ArrayPtr& cells, std::optional<Profile>& addresses) const {
    if (!addresses) return;
    const columnar::ArrayPtr text = columnar::Plain(WithoutNullWords(cells));
    if (cast::HoldsOnlyAddresses(*text)) {
      addresses->AddText(text);
    } else {
      addresses.reset();
    }
  }

  // `1,2` may be a list, so such a column stays text until the decimal mark is declared.
  void SettleDecimalCommas(const std::vector<contract::Field>& fields,
                           Diagnostics& findings) const {
    const auto found = std::ranges::find_if(commas_, &cast::CommaEvidence::has_decimal_commas);
    if (found == commas_.end()) return;
    const auto quoted = [&](size_t column) { return fmt::format("\"{}\"", names_[column]); };
    const std::string with_commas = quoted(found - commas_.begin());
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!commas_[i].has_doubtful_point() || !cast::IsNumber(fields[i].type.kind)) continue;
      throw Error(cast::AmbiguousNumbers(with_commas, quoted(i)));
    }
    Warn(fmt::format("{} is left as text, but may hold numbers with a decimal comma", with_commas),
         "if it does, pass --decimal ,", findings);
  }

  [[noreturn]] void RefuseTwins(size_t column) const {
    throw Error(
        codes::kUnsupported,
        fmt::format("\"{}\" differs from another column only in case or spacing", names_[column]),
        "rename one of them, since a table cannot hold both");
  }

  // Matches names as a run does, and adds a column for a new one.
  std::optional<size_t> ColumnFor(const std::string& name) {
    if (const auto known = spellings_.find(name); known != spellings_.end()) return known->second;
    if (Trim(name).empty() || EscapeInvalidUtf8(name) != name) {
      has_unnamed_ = true;
      return std::nullopt;
    }
    if (spellings_.size() == kMaxColumns || contract::LooksPersonal(name)) {
      throw Error(
          codes::kUnsupported,
          spellings_.size() == kMaxColumns
              ? fmt::format("the data has more than {} columns", kMaxColumns)
              : "a column's name is an email address, a phone number or other personal data",
          "the first line of a CSV file, and the keys of JSON records, must be names");
    }
    const size_t column = source::FindColumn(names_, name).value_or(names_.size());
    if (column == names_.size()) {
      names_.push_back(name);
      const Profile& profile = columns_.emplace_back(name, cast::RoundingOf(spelling_));
      const bool may_be_addresses = spelling_.decimal_char == "," &&
                                    std::ranges::none_of(inputs_, [](const source::Input& input) {
                                      return input.is_json() || input.is_typed();
                                    });
      addresses_.push_back(may_be_addresses ? std::optional(profile) : std::nullopt);
      commas_.emplace_back();
    }
    return spellings_[name] = column;
  }

  void AddRecords(const arrow::Array& records) {
    const cast::Unpacked json = cast::UnpackJsonObjects(records);
    if (!json.failed.empty()) {
      throw Error(codes::kUnsupported, "a record is nested too deeply to infer its types",
                  "write the contract by hand, with that column as text");
    }
    const columnar::ValueBytes keys(*json.parts.children.front());
    const std::vector<int32_t>& offsets = json.parts.offsets;
    std::vector<columnar::Rows> entries;
    for (size_t row = 0; row + 1 < offsets.size(); ++row) {
      for (int32_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        const std::optional<size_t> column = ColumnFor(std::string(keys[entry]));
        if (!column) continue;
        entries.resize(columns_.size());
        columnar::Rows& own = entries[*column];
        if (!own.empty() && own.back() >= offsets[row]) RefuseTwins(*column);
        own.push_back(entry);
      }
    }
    for (size_t i = 0; i < entries.size(); ++i) {
      const JsonValues values(json, entries[i]);
      const contract::InputSpelling of_strings{.date_format = spelling_.date_format,
                                               .null_values = spelling_.null_values};
      columns_[i].AddJson(cast::RespellUntyped(values.text, of_strings), values.quoted, room_);
    }
  }

  const std::vector<source::Input>& inputs_;
  const contract::InputSpelling& spelling_;
  std::vector<std::string> names_;
  std::vector<Profile> columns_;
  std::vector<cast::CommaEvidence> commas_;
  // Under a decimal comma: each column as it is written, for as long as it has only IP addresses.
  std::vector<std::optional<Profile>> addresses_;
  std::unordered_map<std::string, size_t> spellings_;
  int64_t rows_ = 0;
  int64_t malformed_ = 0;
  int room_ = kMaxNestedFields;
  bool has_unnamed_ = false;
};

void ReadInto(TableProfile& table, source::Source& source,
              const std::function<void(double)>& progress) {
  std::vector<std::string> wanted = table.names();
  wanted.emplace_back(source::kWholeRecord);
  const std::unique_ptr<source::Scan> scan = source.StartScan(std::move(wanted));
  // One reader keeps the rows in order, so that equal data gives an equal contract.
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  for (source::Batch batch; reader->Next(batch);) {
    table.Add(batch);
    if (progress) progress(scan->progress());
  }
}

}  // namespace

std::vector<contract::Field> InferFields(source::Source& source,
                                         const contract::InputSpelling& spelling,
                                         const std::function<void(double)>& progress,
                                         Diagnostics& findings) {
  const std::vector<source::Input> inputs = source.inputs();
  TableProfile table(inputs, spelling);
  ReadInto(table, source, progress);
  const auto type_counts = [&](contract::Epoch epoch, std::vector<CountedField> numbers) {
    TypeEpochCounts(epoch, std::move(numbers), findings);
  };
  return table.Finish({}, type_counts, findings);
}

std::vector<contract::Field> InferNewColumns(source::Source& source,
                                             const contract::InputSpelling& spelling,
                                             const std::vector<std::string>& stored,
                                             Diagnostics& findings) {
  const std::vector<source::Input> inputs = source.inputs();
  TableProfile table(inputs, spelling);
  ReadInto(table, source, nullptr);
  const auto type_counts = [&](contract::Epoch epoch, const std::vector<CountedField>& numbers) {
    SettleEpochCounts(epoch, numbers, stored.empty(), findings);
  };
  Diagnostics advice;
  return table.Finish(stored, type_counts, advice);
}

}  // namespace lakepact::infer
