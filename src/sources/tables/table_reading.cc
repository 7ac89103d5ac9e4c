#include "sources/tables/table_reading.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <roaring/roaring64map.hh>
#include <utility>

#include "formats/datafile/deletion_vector.h"
#include "support/columnar/uuids.h"

namespace lakepact::source {
namespace {

// Rows of an input that lie together in a holder.
struct Slot {
  table::Piece piece;
  int input = 0;
};

// A file to read: an input itself, or else a holder, with its slots in their order.
struct Unit {
  const TableFile* file = nullptr;
  int input = 0;
  std::vector<Slot> slots;
};

std::vector<Unit> PlanUnits(const TablePass& pass) {
  std::vector<Unit> units;
  std::map<size_t, size_t> by_holder;
  for (int input = 0; input < std::ssize(pass.files); ++input) {
    const TableFile& file = pass.files[input];
    if (file.pieces.empty()) units.push_back({.file = &file, .input = input});
    for (const table::Piece& piece : file.pieces) {
      const auto [place, is_new] = by_holder.try_emplace(piece.holder, units.size());
      if (is_new) units.push_back({.file = &pass.holders.at(piece.holder)});
      units[place->second].slots.push_back({piece, input});
    }
  }
  for (Unit& unit : units) {
    std::ranges::sort(unit.slots, {}, [](const Slot& slot) { return slot.piece.start; });
  }
  return units;
}

class TableFileScan final : public Scan {
 public:
  explicit TableFileScan(TablePass pass)
      : pass_(std::move(pass)), units_(PlanUnits(pass_)), queue_(units_.size(), [this](size_t i) {
          const TableFile& file = *units_[i].file;
          return ReaderOf(file).open(file);
        }) {
    for (const Unit& unit : units_) total_rows_ += unit.file->rows;
    for (int input = 0; input < std::ssize(pass_.files); ++input) {
      const TableFile& file = pass_.files[input];
      for (size_t place = 0; place < pass_.columns.size() && !file.gaps.empty(); ++place) {
        const std::optional<size_t>& column = pass_.columns[place];
        const auto gap = column ? file.gaps.find(*column) : file.gaps.end();
        if (gap == file.gaps.end()) continue;
        gaps_[input][place] = datafile::DecodeDeletionVector(gap->second, file.path);
      }
    }
  }

  std::unique_ptr<Reader> NewReader() override { return std::make_unique<TableReader>(*this); }

  double progress() const override {
    return static_cast<double>(rows_passed_) /
           static_cast<double>(std::max<int64_t>(total_rows_, 1));
  }

 private:
  class TableReader final : public Reader {
   public:
    explicit TableReader(TableFileScan& scan) : scan_(scan) {}

    bool Next(Batch& batch) override {
      while (ready_.empty()) {
        std::optional<datafile::Batch> read = scan_.queue_.Next(cursor_);
        if (!read) return false;
        scan_.rows_passed_ += read->rows->num_rows() + std::ssize(read->dropped);
        const Unit& unit = scan_.units_[cursor_.file];
        if (!KeepChosenRows(*unit.file, *read)) continue;
        if (!unit.slots.empty()) {
          Divide(unit.slots, *read);
        } else if (read->dropped.empty()) {
          ready_.push_back(scan_.MakeBatch(unit.input, *read->rows, read->first_position + 1));
        } else {
          std::vector<int64_t> numbers = PositionsOf(*read);
          for (int64_t& number : numbers) ++number;
          Emit(unit.input, *read->rows, std::move(numbers));
        }
      }
      batch = std::move(ready_.front());
      ready_.pop_front();
      scan_.MarkGaps(batch);
      return true;
    }

   private:
    void Emit(int input, const arrow::RecordBatch& rows, std::vector<int64_t> numbers) {
      Batch& batch = ready_.emplace_back(scan_.MakeBatch(input, rows, numbers.front()));
      if (numbers.back() - numbers.front() >= batch.rows) batch.row_numbers = std::move(numbers);
    }

    // Each stretch of rows that belong to one input becomes a batch.
    void Divide(const std::vector<Slot>& slots, const datafile::Batch& read) {
      const std::vector<int64_t> positions = PositionsOf(read);
      const auto ends_by = [](const Slot& slot, int64_t position) {
        return slot.piece.start + slot.piece.rows <= position;
      };
      auto slot = std::ranges::partition_point(
          slots, [&](const Slot& each) { return ends_by(each, positions.front()); });
      int input = 0;
      std::vector<int64_t> numbers;
      const auto flush = [&](int64_t end) {
        if (numbers.empty()) return;
        const auto rows = read.rows->Slice(end - std::ssize(numbers), std::ssize(numbers));
        Emit(input, *rows, std::exchange(numbers, {}));
      };
      for (int64_t i = 0; i < std::ssize(positions); ++i) {
        while (slot != slots.end() && ends_by(*slot, positions[i])) ++slot;
        const bool is_wanted = slot != slots.end() && slot->piece.start <= positions[i];
        if (!is_wanted) {
          flush(i);
          continue;
        }
        // The numbers of a batch ascend, and a copy may have put the rows in another order.
        const int64_t number = slot->piece.first + positions[i] - slot->piece.start + 1;
        if (slot->input != input || (!numbers.empty() && number < numbers.back())) flush(i);
        input = slot->input;
        numbers.push_back(number);
      }
      flush(std::ssize(positions));
    }

    TableFileScan& scan_;
    scan::GroupQueue::Cursor cursor_;
    std::deque<Batch> ready_;
  };

  const ColumnReader& ReaderOf(const TableFile& file) const {
    return file.borrowed ? pass_.borrowed : pass_.own;
  }

  static columnar::ArrayPtr ColumnAt(const arrow::RecordBatch& rows, int place) {
    return columnar::MarkUuids(rows.column(place),
                               columnar::UuidLeaves(*rows.schema()->field(place)));
  }

  Batch MakeBatch(int input, const arrow::RecordBatch& rows, int64_t first_row) const {
    const TableFile& file = pass_.files[input];
    Batch batch{.input = input, .first_row = first_row, .rows = rows.num_rows()};
    for (const std::optional<size_t>& place : ReaderOf(file).places) {
      batch.columns.push_back(place ? ColumnAt(rows, static_cast<int>(*place)) : nullptr);
    }
    for (const size_t place : pass_.operation_places) {
      if (!file.removes && batch.columns[place]) continue;
      const std::string_view word =
          file.removes ? pass_.operations.deletes : pass_.operations.upserts;
      batch.columns[place] = columnar::TextArray(std::vector(batch.rows, word));
    }
    return batch;
  }

  void MarkGaps(Batch& batch) const {
    const auto gaps = gaps_.find(batch.input);
    if (gaps == gaps_.end()) return;
    batch.lacking.resize(batch.columns.size());
    for (const auto& [place, rows] : gaps->second) {
      for (int32_t row = 0; row < batch.rows; ++row) {
        const auto position = static_cast<uint64_t>(batch.RowNumber(row) - 1);
        if (rows.contains(position)) batch.lacking[place].push_back(row);
      }
    }
  }

  TablePass pass_;
  // By input, and then by the place of a wanted column.
  std::map<int, std::map<size_t, datafile::RowPositions>> gaps_;
  std::vector<Unit> units_;
  scan::GroupQueue queue_;
  int64_t total_rows_ = 0;
  std::atomic<int64_t> rows_passed_ = 0;
};

}  // namespace

std::unique_ptr<Scan> StartTablePass(TablePass pass) {
  return std::make_unique<TableFileScan>(std::move(pass));
}

bool KeepChosenRows(const TableFile& file, datafile::Batch& batch) {
  if (!file.only) return true;
  const std::vector<int64_t> positions = PositionsOf(batch);
  columnar::Rows unwanted;
  for (int32_t i = 0; i < std::ssize(positions); ++i) {
    if (!file.only->contains(static_cast<uint64_t>(positions[i]))) unwanted.push_back(i);
  }
  if (unwanted.size() == positions.size()) return false;
  if (!unwanted.empty()) batch.Drop(unwanted);
  return true;
}

std::vector<int64_t> PositionsOf(const datafile::Batch& batch) {
  std::vector<int64_t> positions;
  positions.reserve(batch.rows->num_rows());
  auto dropped = batch.dropped.begin();
  for (int32_t i = 0; std::ssize(positions) < batch.rows->num_rows(); ++i) {
    if (dropped != batch.dropped.end() && *dropped == i) {
      ++dropped;
    } else {
      positions.push_back(batch.first_position + i);
    }
  }
  return positions;
}

}  // namespace lakepact::source
