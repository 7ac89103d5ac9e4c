#include "sources/chosen_rows.h"

#include <algorithm>
#include <optional>
#include <roaring/roaring64map.hh>
#include <utility>

#include "support/columnar/arrays.h"

namespace lakepact::source {
namespace {

// As `ChosenNumbers`.
struct RowChoice {
  int64_t after = 0;
  std::optional<roaring::Roaring64Map> only;

  bool Has(int64_t row) const {
    return row > after && (!only || only->contains(static_cast<uint64_t>(row)));
  }
};

// One for each input.
using RowChoices = std::vector<RowChoice>;

void KeepOnly(Batch& batch, const RowChoice& choice) {
  columnar::Rows kept;
  std::vector<int64_t> numbers;
  for (int32_t i = 0; i < batch.rows; ++i) {
    if (!choice.Has(batch.RowNumber(i))) continue;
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
  ChosenScan(std::unique_ptr<Scan> all, const RowChoices& rows)
      : all_(std::move(all)), rows_(rows) {}

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<ChosenReader>(*this); }
  double progress() const override { return all_->progress(); }

 private:
  class ChosenReader final : public Reader {
   public:
    explicit ChosenReader(ChosenScan& scan) : all_(scan.all_->NewReader()), rows_(scan.rows_) {}

    bool Next(Batch& batch) override {
      while (all_->Next(batch)) {
        KeepOnly(batch, rows_[batch.input]);
        if (batch.rows > 0) return true;
      }
      return false;
    }

   private:
    std::unique_ptr<Reader> all_;
    const RowChoices& rows_;
  };

  std::unique_ptr<Scan> all_;
  const RowChoices& rows_;
};

class ChosenRows final : public Source {
 public:
  ChosenRows(std::unique_ptr<Source> all, RowChoices rows)
      : all_(std::move(all)), rows_(std::move(rows)) {}

  const std::vector<Input>& inputs() const override { return all_->inputs(); }
  std::string Fingerprint() override { return all_->Fingerprint(); }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return std::make_unique<ChosenScan>(all_->StartScan(std::move(columns)), rows_);
  }

  Abilities abilities() const override { return all_->abilities(); }
  std::optional<TableVersion> table_version() const override { return all_->table_version(); }
  std::optional<table::StoredMasks> HeldMasks() const override { return all_->HeldMasks(); }
  void ExpectLastScan() override { all_->ExpectLastScan(); }
  std::vector<Part> Cut(size_t input, int64_t size) override { return all_->Cut(input, size); }
  void Learn(const ReaderNotes& notes) override { all_->Learn(notes); }

  Split MakeSplit(const std::vector<Part>& parts) const override {
    Split split = all_->MakeSplit(parts);
    for (const auto& [index, input] : split.inputs) {
      const RowChoice& choice = rows_.at(index);
      ChosenNumbers& numbers = split.chosen[index] = {.after = choice.after};
      if (!choice.only) continue;
      choice.only->write(numbers.only.emplace(choice.only->getSizeInBytes(), '\0').data());
    }
    return split;
  }

 private:
  std::unique_ptr<Source> all_;
  RowChoices rows_;
};

}  // namespace

std::unique_ptr<Source> ChooseRows(std::unique_ptr<Source> source,
                                   std::vector<roaring::Roaring64Map> rows) {
  RowChoices choices;
  choices.reserve(rows.size());
  for (roaring::Roaring64Map& numbers : rows) choices.push_back({.only = std::move(numbers)});
  return std::make_unique<ChosenRows>(std::move(source), std::move(choices));
}

std::unique_ptr<Source> SkipFirstRows(std::unique_ptr<Source> source,
                                      const std::vector<int64_t>& counts) {
  RowChoices choices;
  choices.reserve(counts.size());
  for (const int64_t count : counts) choices.push_back({.after = count});
  return std::make_unique<ChosenRows>(std::move(source), std::move(choices));
}

std::unique_ptr<Source> ChooseNumbers(std::unique_ptr<Source> source,
                                      const std::vector<ChosenNumbers>& chosen) {
  RowChoices choices;
  choices.reserve(chosen.size());
  for (const auto& [after, only] : chosen) {
    RowChoice& choice = choices.emplace_back(after);
    if (only) choice.only = roaring::Roaring64Map::readSafe(only->data(), only->size());
  }
  return std::make_unique<ChosenRows>(std::move(source), std::move(choices));
}

}  // namespace lakepact::source
