#include "check/rules/key_bounds.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "support/base/parallel.h"
#include "support/columnar/select.h"
#include "support/columnar/values.h"

namespace lakepact::rules {
namespace {

// Up to this many keys are listed one by one. A few scattered keys then rule out most files,
// although their range would cover them all.
constexpr int64_t kMaxListed = 1024;

using Range = std::pair<Datum, Datum>;

bool HasBounds(const cast::FieldRef& field) {
  const arrow::DataType& type = *field.caster->stored_type();
  const int width = type.byte_width();
  return field.path.size() == 1 && !field.IsConfidential() &&
         (type.id() == arrow::Type::STRING ||
          (!arrow::is_floating(type.id()) && (width == 4 || width == 8 || width == 16)));
}

// Keeps the extremes of the values that it is shown, and selects none.
template <typename T>
struct Extremes {
  std::optional<std::pair<T, T>>* seen;

  bool operator()(T value) const {
    if (!*seen) seen->emplace(value, value);
    (*seen)->first = std::min((*seen)->first, value);
    (*seen)->second = std::max((*seen)->second, value);
    return false;
  }
};

std::optional<Range> RangeOf(const arrow::Array& values) {
  const int width = values.type()->byte_width();
  if (width < 0) {
    std::optional<std::pair<std::string_view, std::string_view>> seen;
    columnar::SelectBytes(values, Extremes<std::string_view>{&seen});
    if (!seen) return std::nullopt;
    return Range(std::string(seen->first), std::string(seen->second));
  }
  std::optional<std::pair<Int128, Int128>> seen;
  columnar::SelectIntegers(values, Extremes<Int128>{&seen});
  if (!seen) return std::nullopt;
  const auto physical = [&](Int128 value) -> Datum {
    if (width == 4) return static_cast<int32_t>(value);
    if (width == 8) return static_cast<int64_t>(value);
    return value;
  };
  return Range(physical(seen->first), physical(seen->second));
}

Predicate Among(const arrow::Array& values, const Range& range, int column) {
  if (values.length() > kMaxListed) {
    return Predicate::Join(Op::kAnd, {Predicate::Test(Op::kGtEq, column, {range.first}),
                                      Predicate::Test(Op::kLtEq, column, {range.second})});
  }
  std::vector<Datum> listed;
  for (int64_t row = 0; row < values.length(); ++row) {
    if (values.IsValid(row)) listed.push_back(columnar::DatumAt(values, row));
  }
  return Predicate::Test(Op::kIn, column, std::move(listed));
}

bool AreApart(const std::map<int, Range>& by_input) {
  std::vector<Range> ranges;
  ranges.reserve(by_input.size());
  for (const auto& [input, range] : by_input) ranges.push_back(range);
  std::ranges::sort(ranges, [](const Range& a, const Range& b) { return a.first < b.first; });
  const auto overlap = [](const Range& a, const Range& b) { return a.second >= b.first; };
  return std::ranges::adjacent_find(ranges, overlap) == ranges.end();
}

class BoundsFinder {
 public:
  explicit BoundsFinder(const std::vector<cast::FieldRef>& key) : key_(key) {}

  // Thread-safe.
  void Add(const cast::Batch& batch) {
    std::vector<Predicate> tests;
    std::map<int, Range> ranges;
    for (int column = 0; column < std::ssize(key_); ++column) {
      const cast::FieldRef& field = key_[column];
      const columnar::ArrayPtr values = columnar::Plain(field.In(batch).values);
      if (values->null_count() == values->length()) return;
      if (!HasBounds(field)) continue;
      const Range& range = ranges[column] = RangeOf(*values).value();
      tests.push_back(Among(*values, range, column));
    }
    const std::scoped_lock lock(mutex_);
    rows_ += batch.rows();
    batches_.push_back(Predicate::Join(Op::kAnd, std::move(tests)));
    for (const auto& [column, range] : ranges) {
      Range& known = ranges_[column].try_emplace(batch.origin.input, range).first->second;
      if (range.first < known.first) known.first = range.first;
      if (range.second > known.second) known.second = range.second;
    }
  }

  KeyBounds Finish() && {
    const auto parts_inputs = [](const auto& column) { return AreApart(column.second); };
    return {.filter = Predicate::Join(Op::kOr, std::move(batches_)),
            .rows = rows_,
            .inputs_may_overlap = rows_ > 0 && std::ranges::none_of(ranges_, parts_inputs)};
  }

 private:
  const std::vector<cast::FieldRef>& key_;
  std::mutex mutex_;
  int64_t rows_ = 0;
  std::vector<Predicate> batches_;
  // By column, and then by input.
  std::map<int, std::map<int, Range>> ranges_;
};

}  // namespace

KeyBounds FindKeyBounds(const cast::TypedSource& source, const std::vector<cast::FieldRef>& key) {
  std::set<int> columns;
  for (const cast::FieldRef& field : key) columns.insert(field.path.front());
  const cast::TypedSource::Scan scan = source.StartScan({columns.begin(), columns.end()});
  BoundsFinder finder(key);
  RunWorkers(CoreCount(), [&](int, const std::atomic<bool>& failed) {
    const cast::TypedSource::Reader read = scan.new_reader();
    for (cast::Batch batch; !failed && read(batch);) finder.Add(batch);
  });
  return std::move(finder).Finish();
}

}  // namespace lakepact::rules
