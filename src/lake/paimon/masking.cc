#include "lake/paimon/masking.h"

#include <fmt/format.h>
#include <algorithm>

#include "lakepact/diagnostic.h"

namespace lakepact::paimon {
namespace {

constexpr std::string_view kMark = ".masked-";

}  // namespace

void RefuseIfMasking(const TableSchema& schema) {
  if (!schema.options.contains(kMaskingOption)) return;
  const std::string table = FindOption(schema.options, kMaskingTableOption).value_or("the table");
  throw Error(codes::kConflict, fmt::format("the masking of {} is not finished", table),
              fmt::format("wait for it, or finish it with: lakepact table mask {}", table));
}

void RefuseIfOvertaken(const TableSchema& schema, std::string_view root) {
  if (!schema.options.contains(kMaskingOption)) return;
  throw Error(codes::kConflict,
              fmt::format("`lakepact table mask` has begun on {} meanwhile", root),
              "run again once it has finished");
}

std::string MaskedName(std::string_view name, std::string_view job, std::string_view attempt) {
  return fmt::format("{}{}{}-{}.parquet", FirstName(name), kMark, job, attempt);
}

bool IsMaskedBy(std::string_view name, std::string_view job) {
  return name.contains(fmt::format("{}{}-", kMark, job));
}

std::string FirstName(std::string_view name) {
  const size_t mark = name.rfind(kMark);
  if (mark == std::string_view::npos) return std::string(name);
  // A folder's name or `data-file.prefix` may hold the mark too.
  const std::string_view rest = name.substr(mark + kMark.size());
  const bool is_copy = !rest.contains('/') && std::ranges::count(rest, '-') == 1;
  return std::string(is_copy ? name.substr(0, mark) : name);
}

}  // namespace lakepact::paimon
