#include "formats/typed/hybrid_calendar.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/base/time_zone.h"
#include "support/columnar/leaves.h"

namespace lakepact::source {
namespace {

// 15 October 1582.
constexpr int32_t kFirstGregorianDay = -141'427;
// `std::chrono` knows no year before about this day.
constexpr int32_t kFirstDayOfChrono = -12'000'000;
constexpr int64_t kFirstDayOf1900 = -25'567;

// The day that has, in our calendar, the date which `day` has in the Julian one.
int32_t WithJulianDate(int32_t day) {
  if (day >= kFirstGregorianDay || day < kFirstDayOfChrono) return day;
  // Years start in March here, so that a leap day ends one.
  constexpr int64_t kMarchOfYearZero = -719'470;
  const int64_t days = day - kMarchOfYearZero;
  const int64_t year = FloorDivide((4 * days) + 3, 1461);
  const auto in_year = static_cast<int>(days - FloorDivide(1461 * year, 4));
  return DayNumber(static_cast<int>(year), 3, 1).value() + in_year;
}

// The clock of a writer that gave every moment before 1900 its zone's standard offset of today.
class HybridClock {
 public:
  explicit HybridClock(const HybridCalendar& calendar) : zone_(FindZone(calendar)) {
    constexpr int64_t kJanuary2100 = 47'496 * kMicrosPerDay;
    constexpr int64_t kJuly2100 = kJanuary2100 + 181 * kMicrosPerDay;
    standard_offset_ = std::min(zone_.ToWallClock(kJanuary2100) - kJanuary2100,
                                zone_.ToWallClock(kJuly2100) - kJuly2100);
  }

  // The instant at which our calendar shows what that clock showed, both in microseconds.
  int64_t Rebase(int64_t instant) const {
    int64_t shown = instant + standard_offset_;
    const auto day = static_cast<int32_t>(FloorDivide(shown, kMicrosPerDay));
    shown += (WithJulianDate(day) - day) * kMicrosPerDay;
    // A time that a change of clocks skipped has the offset of the time before.
    if (const std::optional<int64_t> found = zone_.ToInstant(shown)) return *found;
    const int64_t earlier = shown - 2 * kMicrosPerDay;
    return shown - (zone_.ToWallClock(earlier) - earlier);
  }

 private:
  static TimeZone FindZone(const HybridCalendar& calendar) {
    std::string_view name = calendar.zone;
    if (name.starts_with("GMT+") || name.starts_with("GMT-")) {
      name.remove_prefix(3);
    } else if (name.find_first_of("+-") <= 3) {
      // `java.util.TimeZone` takes any other spelling of an offset for UTC.
      name = "";
    }
    if (const std::optional<TimeZone> zone = TimeZone::Find(name)) return *zone;
    throw Error(codes::kUnsupported,
                fmt::format("cannot read {}: Spark wrote its timestamps from before 1900 by the "
                            "legacy calendar of the time zone {:?}, which is not known here",
                            calendar.path, calendar.zone),
                "write it again with Spark's rebase modes set to CORRECTED");
  }

  TimeZone zone_;
  int64_t standard_offset_ = 0;
};

// `leaf` itself, unless it has a value from `first` to before `end`. `rebase` changes each of
// those.
template <typename Count, typename Rebase>
columnar::ArrayPtr RebaseBetween(const columnar::ArrayPtr& leaf, Count first, Count end,
                                 Rebase rebase) {
  const Count* const stored = leaf->data()->GetValues<Count>(1);
  const int64_t offset = leaf->offset();
  std::vector<Count> counts;
  for (int64_t row = 0, rows = leaf->length(); row < rows; ++row) {
    if (stored[row] >= end || stored[row] < first || leaf->IsNull(row)) continue;
    if (counts.empty()) counts.assign(stored - offset, stored + rows);
    counts[offset + row] = rebase(stored[row]);
  }
  if (counts.empty()) return leaf;
  const std::shared_ptr<arrow::ArrayData> data = leaf->data()->Copy();
  data->buffers[1] = arrow::Buffer::FromVector(std::move(counts));
  return arrow::MakeArray(data);
}

columnar::ArrayPtr RebaseInstants(const columnar::ArrayPtr& leaf, arrow::TimeUnit::type unit,
                                  const HybridCalendar& calendar) {
  // Spark has no finer unit than microseconds.
  if (unit != arrow::TimeUnit::MICRO && unit != arrow::TimeUnit::MILLI) return leaf;
  const int64_t micros = unit == arrow::TimeUnit::MILLI ? 1000 : 1;
  const int64_t per_day = kMicrosPerDay / micros;
  std::optional<HybridClock> clock;
  return RebaseBetween<int64_t>(leaf, kFirstDayOfChrono * per_day, kFirstDayOf1900 * per_day,
                                [&](int64_t count) {
                                  if (!clock) clock.emplace(calendar);
                                  return clock->Rebase(count * micros) / micros;
                                });
}

// The major and the minor number of a version such as 2.4.8.
std::pair<int64_t, int64_t> ReleaseOf(std::string_view version) {
  constexpr int64_t kUnknown = std::numeric_limits<int64_t>::max();
  const std::string_view rest = version.substr(version.find('.') + 1);
  return {ParseInt64(version.substr(0, version.find('.'))).value_or(kUnknown),
          ParseInt64(rest.substr(0, rest.find('.'))).value_or(kUnknown)};
}

}  // namespace

HybridCalendar HybridCalendar::Of(const std::string& path, const FindNote& find) {
  std::optional<std::string> version = find("org.apache.spark.version");
  // Before it noted its version, Spark noted only its schema.
  if (!version && find("org.apache.spark.sql.parquet.row.metadata")) version = "2.3";
  if (!version) return {.dates = find("writer.date.proleptic") == "false"};
  const auto is_before = [release = ReleaseOf(*version)](int64_t major, int64_t minor) {
    return release < std::pair(major, minor);
  };
  const bool is_legacy = is_before(3, 0) || find("org.apache.spark.legacyDateTime").has_value();
  return {.dates = is_legacy,
          .instants = is_legacy,
          .int96 = is_before(3, 1) || find("org.apache.spark.legacyINT96").has_value(),
          .zone = find("org.apache.spark.timeZone").value_or(""),
          .path = path};
}

columnar::ArrayPtr HybridCalendar::Rebase(const columnar::ArrayPtr& column,
                                          const std::vector<bool>& int96_leaves) const {
  if (!dates && !instants && !int96) return column;
  size_t next = 0;
  return columnar::MapLeaves(column, [&](const columnar::ArrayPtr& leaf) {
    const bool is_int96 = next < int96_leaves.size() && int96_leaves[next];
    ++next;
    if (dates && leaf->type_id() == arrow::Type::DATE32) {
      return RebaseBetween<int32_t>(leaf, kFirstDayOfChrono, kFirstGregorianDay, WithJulianDate);
    }
    if (leaf->type_id() != arrow::Type::TIMESTAMP) return leaf;
    const auto& type = static_cast<const arrow::TimestampType&>(*leaf->type());
    const bool is_hybrid = is_int96 ? int96 : instants && !type.timezone().empty();
    return is_hybrid ? RebaseInstants(leaf, type.unit(), *this) : leaf;
  });
}

}  // namespace lakepact::source
