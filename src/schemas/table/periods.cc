#include "schemas/table/periods.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::table {
namespace {

// A column that is really called `day(x)` wins over the function.
PartitionTerm ReadTerm(const std::string& text, const std::vector<DataField>& fields) {
  return FindField(fields, text) ? PartitionTerm{.column = text} : PartitionTerm::Parse(text);
}

Period DefaultPeriod(const DataType& type) {
  return IsTimestamp(type) ? Period::kDay : Period::kValue;
}

// A date is its own day.
Period PeriodIn(const DataType& type, Period period) {
  return type.root == TypeRoot::kDate && period == Period::kDay ? Period::kValue : period;
}

const DataField& FieldToPartitionBy(const PartitionTerm& term,
                                    const std::vector<DataField>& fields) {
  if (const std::optional<size_t> index = FindField(fields, term.column)) return fields[*index];
  std::vector<std::string_view> names;
  names.reserve(fields.size());
  for (const DataField& field : fields) names.emplace_back(field.name);
  throw Error(codes::kInvalidArgument,
              fmt::format("the partition column \"{}\" is not a column", term.column),
              term.column.ends_with(')')
                  ? "write hour(COLUMN), day(COLUMN), month(COLUMN), year(COLUMN) or value(COLUMN)"
                  : SuggestClosest(term.column, names));
}

void RequirePeriod(const DataField& field, Period period) {
  const bool is_date = field.type.root == TypeRoot::kDate;
  if (period == Period::kValue || IsTimestamp(field.type) || (is_date && period != Period::kHour)) {
    return;
  }
  throw Error(codes::kInvalidArgument,
              fmt::format("cannot partition by the {} of \"{}\", which is {}", NameOf(period),
                          field.name, ToString(field.type)),
              is_date ? "partition by its day, month or year" : "make it a date or a timestamp");
}

// Many engines ignore the case of names.
std::string FreeName(std::string name, const std::vector<DataField>& fields) {
  const auto is_it = [&](const DataField& field) {
    return EqualsIgnoreAsciiCase(field.name, name);
  };
  while (std::ranges::any_of(fields, is_it)) name += '_';
  return name;
}

}  // namespace

std::string_view NameOf(Period period) { return kPeriodNames.at(std::to_underlying(period)); }

PartitionTerm PartitionTerm::Parse(std::string_view text) {
  const size_t open = text.find('(');
  if (open == std::string_view::npos || !text.ends_with(')')) return {.column = std::string(text)};
  const auto* const name = std::ranges::find(kPeriodNames, AsciiLower(Trim(text.substr(0, open))));
  if (name == kPeriodNames.end()) return {.column = std::string(text)};
  return {.column = std::string(Trim(text.substr(open + 1, text.size() - open - 2))),
          .period = static_cast<Period>(name - kPeriodNames.begin())};
}

std::string PartitionTerm::Text() const {
  return period ? fmt::format("{}({})", NameOf(*period), column) : column;
}

std::vector<std::string> NamesOf(const PartitionColumns& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const PartitionColumn& column : columns) names.push_back(column.name);
  return names;
}

std::vector<std::string> TermsOf(const PartitionColumns& columns,
                                 const std::vector<DataField>& fields) {
  std::vector<std::string> terms;
  terms.reserve(columns.size());
  for (const PartitionColumn& column : columns) {
    PartitionTerm term{.column = column.source};
    if (column.is_derived() || IsTimestamp(FieldToPartitionBy(term, fields).type)) {
      term.period = column.period;
    }
    terms.push_back(term.Text());
  }
  return terms;
}

bool IsDerived(const PartitionColumns& columns, std::string_view name) {
  return std::ranges::any_of(columns, [&](const PartitionColumn& column) {
    return column.is_derived() && column.name == name;
  });
}

std::vector<DataField> WithoutDerived(std::vector<DataField> fields,
                                      const PartitionColumns& columns) {
  std::erase_if(fields, [&](const DataField& field) { return IsDerived(columns, field.name); });
  return fields;
}

bool NamesPeriodOf(std::string_view name, std::string_view source) {
  while (name.ends_with('_')) name.remove_suffix(1);
  return std::ranges::any_of(kCalendarPeriods, [&](Period period) {
    return EqualsIgnoreAsciiCase(name, fmt::format("{}_{}", source, NameOf(period)));
  });
}

PartitionColumns PlanPartitions(const std::vector<std::string>& terms,
                                const std::vector<DataField>& fields) {
  PartitionColumns columns;
  columns.reserve(terms.size());
  for (const std::string& text : terms) {
    const PartitionTerm term = ReadTerm(text, fields);
    const DataField& field = FieldToPartitionBy(term, fields);
    if (std::ranges::contains(columns, field.name, &PartitionColumn::source)) {
      throw Error(codes::kInvalidArgument,
                  fmt::format("the partition column \"{}\" is named twice", field.name));
    }
    const Period period = PeriodIn(field.type, term.period.value_or(DefaultPeriod(field.type)));
    RequirePeriod(field, period);
    columns.push_back(
        {.name = period == Period::kValue
                     ? field.name
                     : FreeName(fmt::format("{}_{}", field.name, NameOf(period)), fields),
         .source = field.name,
         .period = period});
  }
  return columns;
}

bool HasPartitions(const PartitionColumns& columns, const std::vector<DataField>& fields,
                   const std::vector<std::string>& terms) {
  const auto agrees = [&](const PartitionColumn& column, const std::string& text) {
    const PartitionTerm term = ReadTerm(text, fields);
    if (!term.period) return term.column == column.source || term.column == column.name;
    return term.column == column.source &&
           PeriodIn(FieldToPartitionBy(term, fields).type, *term.period) == column.period;
  };
  return std::ranges::equal(columns, terms, agrees);
}

}  // namespace lakepact::table
