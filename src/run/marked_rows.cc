#include "run/marked_rows.h"

#include <algorithm>
#include <utility>

#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::app {
namespace {

struct MarkFilter {
  std::vector<RowMark> marks;
  // The first so many are wanted, and the others unwanted.
  size_t wanted = 0;

  // Takes the marks' columns off the end of the batch, and then the rows that do not pass.
  void Apply(source::Batch& batch) const {
    const size_t width = batch.columns.size() - marks.size();
    std::vector<bool> dropped(batch.rows);
    for (size_t i = 0; i < marks.size(); ++i) {
      const columnar::ArrayPtr text = columnar::ToText(batch.columns[width + i]);
      const columnar::ValueBytes values(*text);
      for (int64_t row = 0; row < batch.rows; ++row) {
        const auto value = text->IsNull(row) ? std::nullopt : std::optional(values[row]);
        if (std::ranges::contains(marks[i].values, value) != (i < wanted)) dropped[row] = true;
      }
    }
    columnar::Rows kept;
    std::vector<int64_t> numbers;
    for (int32_t row = 0; row < batch.rows; ++row) {
      if (dropped[row]) continue;
      kept.push_back(row);
      numbers.push_back(batch.RowNumber(row));
    }
    batch.columns.resize(width);
    for (columnar::ArrayPtr& column : batch.columns) {
      if (column) column = columnar::Take(column, kept);
    }
    batch.rows = std::ssize(kept);
    batch.row_numbers = std::move(numbers);
    batch.lacking.clear();
  }
};

class MarkedReader final : public source::Scan::Reader {
 public:
  MarkedReader(std::unique_ptr<Reader> all, const MarkFilter& filter)
      : all_(std::move(all)), filter_(filter) {}

  bool Next(source::Batch& batch) override {
    for (batch = {}; all_->Next(batch); batch = {}) {
      filter_.Apply(batch);
      if (batch.rows > 0) return true;
    }
    return false;
  }

 private:
  std::unique_ptr<Reader> all_;
  const MarkFilter& filter_;
};

class MarkedScan final : public source::Scan {
 public:
  MarkedScan(std::unique_ptr<Scan> all, const MarkFilter& filter)
      : all_(std::move(all)), filter_(filter) {}

  std::unique_ptr<Reader> NewReader() override {
    return std::make_unique<MarkedReader>(all_->NewReader(), filter_);
  }
  double progress() const override { return all_->progress(); }

 private:
  std::unique_ptr<Scan> all_;
  const MarkFilter& filter_;
};

class MarkedRows final : public source::Source {
 public:
  MarkedRows(Source& table, MarkFilter filter) : table_(table), filter_(std::move(filter)) {}

  const std::vector<source::Input>& inputs() const override { return table_.inputs(); }
  std::string Fingerprint() override { return table_.Fingerprint(); }

  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override {
    for (const RowMark& mark : filter_.marks) columns.push_back(mark.column);
    return std::make_unique<MarkedScan>(table_.StartScan(std::move(columns)), filter_);
  }

 private:
  Source& table_;
  MarkFilter filter_;
};

}  // namespace

std::unique_ptr<source::Source> PickMarkedRows(source::Source& table, std::vector<RowMark> wanted,
                                               const std::vector<RowMark>& unwanted) {
  const size_t count = wanted.size();
  wanted.append_range(unwanted);
  return std::make_unique<MarkedRows>(table, MarkFilter{std::move(wanted), count});
}

}  // namespace lakepact::app
