#include "run/pass/misspelt_columns.h"

#include <arrow/array/array_base.h>
#include <fmt/format.h>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "formats/input/columns.h"
#include "run/pass/columns.h"
#include "sources/misspelling.h"
#include "support/base/origin.h"

namespace lakepact::pipeline {
namespace {

// A field's index, and the unknown name.
using Pair = std::pair<size_t, std::string>;

struct Suspects {
  // With the first input that lacks the field.
  std::map<Pair, size_t> absent;
  // With the first JSON input that has both.
  std::map<Pair, size_t> mixed;
};

void Compare(const std::vector<contract::Field>& fields, const source::Input& input, size_t index,
             Suspects& suspects) {
  std::vector<bool> is_known(input.columns.size());
  std::vector<bool> is_present(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto found = source::FindColumn(input.columns, fields[i].stored_name());
    if (found) is_known[*found] = is_present[i] = true;
  }
  for (size_t column = 0; column < is_known.size(); ++column) {
    for (size_t i = 0; !is_known[column] && i < fields.size(); ++i) {
      if ((is_present[i] && !input.is_json()) ||
          !source::IsMisspelling(input.columns[column], fields[i].stored_name())) {
        continue;
      }
      (is_present[i] ? suspects.mixed : suspects.absent)
          .try_emplace({i, input.columns[column]}, index);
    }
  }
}

// Some record has a value under `other`, and none has one under both names.
bool StandsIn(source::Source& source, const std::string& name, const std::string& other) {
  const std::unique_ptr<source::Scan> scan = source.StartScan({name, other});
  const std::unique_ptr<source::Scan::Reader> reader = scan->NewReader();
  bool is_used = false;
  for (source::Batch batch; reader->Next(batch);) {
    for (int64_t row = 0; batch.columns[1] && row < batch.rows; ++row) {
      if (batch.columns[1]->IsNull(row)) continue;
      if (batch.columns[0] && batch.columns[0]->IsValid(row)) return false;
      is_used = true;
    }
  }
  return is_used;
}

}  // namespace

void FindMisspeltColumns(const std::vector<contract::Field>& fields, source::Source& source,
                         std::span<const size_t> inputs, rules::SkipList* skips,
                         Diagnostics& findings) {
  std::vector<bool> is_skipped;
  is_skipped.reserve(fields.size());
  for (const contract::Field& field : fields) {
    is_skipped.push_back(skips != nullptr && skips->Skips(field.stored_name() + ".spelling"));
  }
  Suspects suspects;
  std::set<std::vector<std::string>> headers;
  for (const size_t index : inputs) {
    const source::Input& input = source.inputs()[index];
    if (headers.insert(input.columns).second) Compare(fields, input, index, suspects);
  }
  for (const auto& [pair, input] : suspects.mixed) {
    if (is_skipped[pair.first] || suspects.absent.contains(pair)) continue;
    if (StandsIn(source, fields[pair.first].stored_name(), pair.second)) {
      suspects.absent.emplace(pair, input);
    }
  }
  for (const auto& [pair, input] : suspects.absent) {
    if (is_skipped[pair.first]) continue;
    const std::string& name = fields[pair.first].stored_name();
    findings.Add(At(
        fields[pair.first].origin,
        {.code = codes::kMisspeltColumn,
         .message = fmt::format("{} has \"{}\" in place of the column \"{}\"",
                                source.inputs()[input].path, pair.second, name),
         .hint = fmt::format("make the names agree; if they are different columns, declare \"{}\" "
                             "too, or pass {}",
                             pair.second, rules::SkipFlag(name + ".spelling"))}));
  }
}

}  // namespace lakepact::pipeline
