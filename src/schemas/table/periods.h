#pragma once

// Partitions by the hour, day, month or year of a time. Neither Paimon nor Hive's folders can
// partition by a function of a column, so the target gets one more column, which holds the period.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "schemas/table/types.h"

namespace lakepact::table {

/// Ascends by length. Under kValue each distinct value has a partition.
enum class Period : uint8_t { kValue, kHour, kDay, kMonth, kYear };

inline constexpr auto kPeriodNames =
    std::to_array<std::string_view>({"value", "hour", "day", "month", "year"});

inline constexpr std::array kCalendarPeriods = {Period::kHour, Period::kDay, Period::kMonth,
                                                Period::kYear};

std::string_view NameOf(Period period);

/// One entry of what a user partitions by: `country`, or `month(placed_at)`.
struct PartitionTerm {
  /// Text of any other form is a column's name.
  static PartitionTerm Parse(std::string_view text);
  std::string Text() const;

  std::string column;
  /// Nullopt takes what an existing target has. A new one partitions a timestamp by its day.
  std::optional<Period> period;
};

/// A partition column, and what decides its values.
struct PartitionColumn {
  bool operator==(const PartitionColumn&) const = default;

  /// The writer fills it from `source`, and no input brings it.
  bool is_derived() const { return period != Period::kValue; }
  /// Of a derived one. It is text, since readers differ in how they name the folder of a DATE.
  DataField Field() const { return {.name = name}; }

  std::string name;
  /// The same as `name` unless it is derived.
  std::string source;
  Period period = Period::kValue;
};

using PartitionColumns = std::vector<PartitionColumn>;

std::vector<std::string> NamesOf(const PartitionColumns& columns);

/// The terms that give a new target with these `fields` the same partitions.
std::vector<std::string> TermsOf(const PartitionColumns& columns,
                                 const std::vector<DataField>& fields);

/// Whether `name` is one of the derived columns.
bool IsDerived(const PartitionColumns& columns, std::string_view name);
std::vector<DataField> WithoutDerived(std::vector<DataField> fields,
                                      const PartitionColumns& columns);

/// Whether a column that is derived from `source` could be called `name`.
bool NamesPeriodOf(std::string_view name, std::string_view source);

/// The partition columns of a new target. `fields` are its other columns. Throws Error with
/// kInvalidArgument for a term that names no column, repeats one, or has a period that it lacks.
PartitionColumns PlanPartitions(const std::vector<std::string>& terms,
                                const std::vector<DataField>& fields);

/// Whether an existing target with these columns is partitioned as the terms ask. A term may also
/// name a derived column.
bool HasPartitions(const PartitionColumns& columns, const std::vector<DataField>& fields,
                   const std::vector<std::string>& terms);

}  // namespace lakepact::table
