#include "formats/orc/source/adapter.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "formats/orc/checks.h"
#include "formats/typed/whole_columns.h"
#include "support/base/calendar.h"

namespace lakepact::source {
namespace {

// 15 October 1582.
constexpr int32_t kFirstGregorianDay = -141'427;
// `std::chrono` knows no year before about this day.
constexpr int32_t kFirstDayOfChrono = -12'000'000;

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

std::shared_ptr<arrow::ArrayData> WithJulianDates(const arrow::ArrayData& stored) {
  std::shared_ptr<arrow::ArrayData> data = stored.Copy();
  for (auto& child : data->child_data) child = WithJulianDates(*child);
  if (data->type->id() != arrow::Type::DATE32 || data->length == 0) return data;
  const int32_t* const first = data->GetValues<int32_t>(1, 0);
  std::vector<int32_t> days(first, first + data->offset + data->length);
  std::ranges::transform(days, days.begin(), WithJulianDate);
  data->buffers[1] = arrow::Buffer::FromVector(std::move(days));
  return data;
}

class JulianColumns final : public WholeColumns {
 public:
  using WholeColumns::WholeColumns;

  columnar::ArrayPtr Present(int /*column*/, const columnar::ArrayPtr& decoded) const override {
    return arrow::MakeArray(WithJulianDates(*decoded->data()));
  }
};

class OrcFiles final : public GroupedAdapter {
 public:
  // A CSV header may start with these letters too, as in ORCID. So they must also end the
  // postscript, after which comes only its length.
  bool Recognizes(const OpenFile& file) const override {
    if (!StartsWith(file, "ORC")) return false;
    const std::string end = LastBytes(*Seekable(file), 5);
    return end.starts_with("\3ORC");
  }

 protected:
  std::unique_ptr<GroupedFile> OpenGroups(const OpenFile& file) const override {
    const std::shared_ptr<const InputFile> content = Seekable(file);
    auto reader = datafile::OpenOrc(file.path, content);
    if (datafile::OrcFooter::Of(*content).has_julian_dates) {
      return std::make_unique<JulianColumns>(std::move(reader));
    }
    return std::make_unique<WholeColumns>(std::move(reader));
  }
};

}  // namespace

const Adapter& OrcAdapter() {
  static const OrcFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
