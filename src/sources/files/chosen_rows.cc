#include "sources/files/chosen_rows.h"

#include <algorithm>
#include <functional>
#include <roaring/roaring64map.hh>
#include <utility>

#include "support/columnar/arrays.h"

namespace lakepact::source {
namespace {

// Takes the index of an input and the number of one of its rows.
using IsChosen = std::function<bool(int, int64_t)>;

void KeepOnly(Batch& batch, const IsChosen& is_chosen) {
  columnar::Rows kept;
  std::vector<int64_t> numbers;
  for (int32_t i = 0; i < batch.rows; ++i) {
    if (!is_chosen(batch.input, batch.RowNumber(i))) continue;
    kept.push_back(i);
    numbers.push_back(batch.RowNumber(i));
  }
  if (std::ssize(kept) == batch.rows) return;
  batch.rows = std::ssize(kept);
  if (kept.empty()) return;
  batch.first_row = numbers.front();
  batch.row_numbers = std::move(numbers);
  for (columnar::ArrayPtr& column : batch.columns) {
    if (column) column = columnar::Take(columnar::Plain(column), kept);
  }
  for (columnar::Rows& rows : batch.lacking) {
    std::erase_if(rows, [&](int32_t row) { return !std::ranges::binary_search(kept, row); });
    for (int32_t& row : rows) {
      row = static_cast<int32_t>(std::ranges::lower_bound(kept, row) - kept.begin());
    }
  }
  std::erase_if(batch.malformed, [&](const MalformedRow& row) {
    return !std::ranges::binary_search(kept, row.index);
  });
  for (MalformedRow& row : batch.malformed) {
    row.index = std::ranges::lower_bound(kept, row.index) - kept.begin();
  }
}

class ChosenScan final : public Scan {
 public:
  ChosenScan(std::unique_ptr<Scan> all, const IsChosen& rows) : all_(std::move(all)), rows_(rows) {}

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<ChosenReader>(*this); }
  double progress() const override { return all_->progress(); }

 private:
  class ChosenReader final : public Reader {
   public:
    explicit ChosenReader(ChosenScan& scan) : all_(scan.all_->NewReader()), rows_(scan.rows_) {}

    bool Next(Batch& batch) override {
      while (all_->Next(batch)) {
        KeepOnly(batch, rows_);
        if (batch.rows > 0) return true;
      }
      return false;
    }

   private:
    std::unique_ptr<Reader> all_;
    const IsChosen& rows_;
  };

  std::unique_ptr<Scan> all_;
  const IsChosen& rows_;
};

class ChosenRows final : public Source {
 public:
  ChosenRows(std::unique_ptr<Source> all, IsChosen rows)
      : all_(std::move(all)), rows_(std::move(rows)) {}

  const std::vector<Input>& inputs() const override { return all_->inputs(); }
  std::string Fingerprint() override { return all_->Fingerprint(); }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return std::make_unique<ChosenScan>(all_->StartScan(std::move(columns)), rows_);
  }

 private:
  std::unique_ptr<Source> all_;
  IsChosen rows_;
};

}  // namespace

std::unique_ptr<Source> ChooseRows(std::unique_ptr<Source> source,
                                   std::vector<roaring::Roaring64Map> rows) {
  return std::make_unique<ChosenRows>(std::move(source),
                                      [sets = std::move(rows)](int input, int64_t row) {
                                        return sets[input].contains(static_cast<uint64_t>(row));
                                      });
}

std::unique_ptr<Source> SkipFirstRows(std::unique_ptr<Source> source, std::vector<int64_t> counts) {
  return std::make_unique<ChosenRows>(
      std::move(source),
      [skipped = std::move(counts)](int input, int64_t row) { return row > skipped[input]; });
}

}  // namespace lakepact::source
