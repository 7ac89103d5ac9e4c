#include "run/pass/columns.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "contract/personal_data.h"
#include "formats/input/columns.h"
#include "run/pass/schema_policy.h"
#include "run/pass/shifted_values.h"
#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::pipeline {
namespace {

using Files = std::vector<std::string_view>;

std::string Name(const Files& files) {
  if (files.size() == 1) return std::string(files.front());
  return fmt::format("{} and {} other file{}", files.front(), files.size() - 1,
                     files.size() == 2 ? "" : "s");
}

Diagnostic Absent(const contract::Field& field, const Files& files,
                  const std::vector<std::string_view>& spare) {
  const bool required = field.required || !field.nullable;
  std::string hint = required ? SuggestClosest(field.stored_name(), spare) : "";
  if (hint.empty()) {
    hint = required ? "add the column to the data, or make it optional in the contract"
                    : "a merge keeps its stored values, and any other run stores null";
  }
  return At(field.origin, {.code = codes::kMissingColumn,
                           .severity = required ? Severity::kError : Severity::kWarning,
                           .message = fmt::format("the {} column \"{}\" is absent from {}",
                                                  required ? "required" : "optional",
                                                  field.stored_name(), Name(files)),
                           .hint = std::move(hint)});
}

Diagnostic Unknown(std::string message) {
  return {.code = codes::kUnknownColumn,
          .severity = Severity::kWarning,
          .message = std::move(message),
          .hint = "add it to the contract to keep it"};
}

Diagnostic Headless(const Files& files) {
  return {.code = codes::kMissingColumn,
          .message = fmt::format(
              "the first line of {} holds personal data in place of column names", Name(files)),
          .hint = "add a first line that names the columns"};
}

Diagnostic Unnamed(const Files& files) {
  Diagnostic finding = Unknown(
      fmt::format("{} has columns that are not in the contract and are not stored; their names "
                  "may be data, so they are not shown",
                  Name(files)));
  finding.hint = "check that the first line, or the keys of each record, name the columns";
  return finding;
}

}  // namespace

// A value of the first row may happen to be a column's name, so a few matches prove no header.
bool MayNameValues(const source::Input& input, const std::vector<contract::Field>& fields) {
  if (std::ranges::any_of(input.columns, MentionsPersonalData)) return true;
  if (!input.has_header()) return false;
  const auto matches = std::ranges::count_if(fields, [&](const contract::Field& field) {
    return source::FindColumn(input.columns, field.stored_name()).has_value();
  });
  return matches * 2 <= std::ssize(fields) && (std::ranges::any_of(fields, HoldsAMask) ||
                                               std::ranges::any_of(input.columns, IsDecimalNumber));
}

void CompareColumns(const std::vector<contract::Field>& fields,
                    const std::vector<source::Input>& inputs, Diagnostics& findings) {
  std::vector<Files> absent(fields.size());
  std::map<std::string_view, Files> unknown;
  Files foreign;
  Files headless;
  Files unnamed;
  for (const source::Input& input : inputs) {
    std::vector<bool> used(input.columns.size());
    std::vector<size_t> lacking;
    for (size_t i = 0; i < fields.size(); ++i) {
      if (const auto found = source::FindColumn(input.columns, fields[i].stored_name())) {
        used[*found] = true;
      } else {
        lacking.push_back(i);
      }
    }
    // A file without a header has a row in its place, whose values must not be printed.
    if (lacking.size() == fields.size()) {
      foreign.push_back(input.path);
      continue;
    }
    if (input.has_header() && !lacking.empty() &&
        std::ranges::any_of(input.columns, contract::LooksPersonal)) {
      headless.push_back(input.path);
      continue;
    }
    for (const size_t field : lacking) absent[field].push_back(input.path);
    if (!std::ranges::contains(used, false)) continue;
    if (MayNameValues(input, fields)) {
      unnamed.push_back(input.path);
      continue;
    }
    for (size_t i = 0; i < used.size(); ++i) {
      if (!used[i]) unknown[input.columns[i]].push_back(input.path);
    }
  }
  if (!foreign.empty()) {
    findings.Add(
        {.code = codes::kMissingColumn,
         .message = fmt::format("every column of the contract, such as \"{}\", is absent from {}",
                                fields.front().stored_name(), Name(foreign)),
         .hint = "check that it is the right file, and that its first line names the columns"});
  }
  if (!headless.empty()) findings.Add(Headless(headless));
  const std::vector<std::string_view> spare(std::from_range, std::views::keys(unknown));
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!absent[i].empty()) findings.Add(Absent(fields[i], absent[i], spare));
  }
  for (const std::string_view name : spare) {
    findings.Add(
        Unknown(fmt::format("the column \"{}\" of {} is not in the contract and is not stored",
                            name, Name(unknown[name]))));
  }
  if (!unnamed.empty()) findings.Add(Unnamed(unnamed));
}

source::Input Pooled(const std::vector<source::Input>& inputs) {
  Files files;
  std::set<std::string> columns;
  for (const source::Input& input : inputs) {
    files.push_back(input.path);
    columns.insert(input.columns.begin(), input.columns.end());
  }
  return {.path = Name(files),
          .columns = {columns.begin(), columns.end()},
          .columns_known = true,
          .format = formats::Format::kJson};
}

}  // namespace lakepact::pipeline
