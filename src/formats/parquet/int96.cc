#include "formats/parquet/int96.h"

#include <arrow/array/builder_binary.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <fmt/format.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <cstring>
#include <utility>

#include "formats/parquet/checks.h"
#include "lakepact/datum.h"
#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"
#include "support/columnar/timestamp_text.h"

namespace lakepact::datafile {
namespace {

using arrow::TimeUnit;
using BufferPtr = std::shared_ptr<arrow::Buffer>;
using DataPtr = std::shared_ptr<arrow::ArrayData>;

constexpr int64_t kJulianDayOf1970 = 2'440'588;
constexpr int64_t kNanosPerMicro = 1000;

bool Fits(Int128 count) { return count == static_cast<int64_t>(count); }

struct Moment {
  // Since 1970.
  Int128 micros = 0;
  // From 0 to 999.
  int64_t nanos = 0;

  Int128 In(TimeUnit::type unit) const {
    return unit == TimeUnit::NANO ? micros * kNanosPerMicro + nanos : micros;
  }

  std::string ToText() const {
    const auto time = FloorModulo(static_cast<int64_t>(micros % kMicrosPerDay), kMicrosPerDay);
    const auto day = static_cast<int64_t>((micros - time) / kMicrosPerDay);
    return (ToCivilDate(day).year > 9999 ? "+" : "") + FormatDate(day) + 'T' +
           FormatTime(time * kNanosPerMicro + nanos, kMicrosPerSecond * kNanosPerMicro);
  }
};

Moment DecodeInt96(const uint8_t* stored) {
  int64_t nanos = 0;
  int32_t day = 0;
  std::memcpy(&nanos, stored, sizeof nanos);
  std::memcpy(&day, stored + sizeof nanos, sizeof day);
  const Int128 julian = Int128{day} * kMicrosPerDay + FloorDivide(nanos, kNanosPerMicro);
  Int128 micros = julian - kJulianDayOf1970 * kMicrosPerDay;
  // Spark works out the Julian day in 64 bits of microseconds, which wrap after the year 287,564.
  if (Fits(julian) && !Fits(micros)) micros += Int128{1} << 64;
  return {.micros = micros, .nanos = FloorModulo(nanos, kNanosPerMicro)};
}

// The values of one batch, with a slot for each null.
struct Slots {
  const uint8_t* values = nullptr;
  int64_t count = 0;
  BufferPtr validity;

  Moment operator[](int64_t i) const {
    const bool is_null = validity && !arrow::bit_util::GetBit(validity->data(), i);
    return is_null ? Moment() : DecodeInt96(values + i * sizeof(parquet::Int96));
  }
};

// Null if a value does not fit, or if it is finer than `unit` and must be `exact`.
DataPtr AsTimestamps(const Slots& slots, TimeUnit::type unit, bool exact) {
  const BufferPtr counts = ValueOf(arrow::AllocateBuffer(slots.count * int64_t{sizeof(int64_t)}));
  for (int64_t i = 0; i < slots.count; ++i) {
    const Moment moment = slots[i];
    const Int128 count = moment.In(unit);
    if (!Fits(count) || (exact && unit == TimeUnit::MICRO && moment.nanos != 0)) return nullptr;
    counts->mutable_data_as<int64_t>()[i] = static_cast<int64_t>(count);
  }
  return arrow::ArrayData::Make(arrow::timestamp(unit), slots.count, {nullptr, counts}, 0);
}

DataPtr AsExactValues(const Slots& slots) {
  for (const TimeUnit::type unit : {TimeUnit::MICRO, TimeUnit::NANO}) {
    if (DataPtr data = AsTimestamps(slots, unit, /*exact=*/true)) return data;
  }
  arrow::StringBuilder texts;
  for (int64_t i = 0; i < slots.count; ++i) PARQUET_THROW_NOT_OK(texts.Append(slots[i].ToText()));
  DataPtr data = ValueOf(texts.Finish())->data()->Copy();
  data->type = columnar::TimestampText();
  return data;
}

class Int96Column final : public FlatColumn {
 public:
  Int96Column(parquet::RowGroupReader& group, int leaf, std::optional<TimeUnit::type> unit,
              std::string path)
      : reader_(group.RecordReader(leaf)), unit_(unit), path_(std::move(path)) {}

  DataPtr Read(int64_t rows) override {
    reader_->Reset();
    Require(reader_->ReadRecords(rows) == rows);
    const int64_t nulls = reader_->null_count();
    const Slots slots{.values = reader_->values(),
                      .count = reader_->values_written(),
                      .validity = nulls > 0 ? reader_->ReleaseIsValid() : nullptr};
    DataPtr data = unit_ ? AsTimestamps(slots, *unit_, /*exact=*/false) : AsExactValues(slots);
    if (!data) ThrowOutOfRange();
    // A required field has no nulls of its own, only those of the struct that holds it.
    if (reader_->descr()->schema_node()->is_optional()) {
      data->buffers[0] = slots.validity;
      data->null_count = nulls;
    }
    return data;
  }

 private:
  [[noreturn]] void ThrowOutOfRange() const {
    throw Error(
        codes::kUnsupported,
        fmt::format("cannot read {}: \"{}\" has a timestamp that 64 bits of {} cannot hold", path_,
                    reader_->descr()->name(),
                    unit_ == TimeUnit::NANO ? "nanoseconds, which span the years 1678 to 2261,"
                                            : "microseconds"),
        "leave that column out");
  }

  std::shared_ptr<parquet::internal::RecordReader> reader_;
  std::optional<TimeUnit::type> unit_;
  std::string path_;
};

}  // namespace

std::unique_ptr<FlatColumn> OpenInt96(parquet::RowGroupReader& group, int leaf,
                                      std::optional<TimeUnit::type> unit, std::string path) {
  return std::make_unique<Int96Column>(group, leaf, unit, std::move(path));
}

}  // namespace lakepact::datafile
