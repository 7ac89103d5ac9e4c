#include "front/tables/row_printer.h"

#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>
#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "support/base/text.h"
#include "support/base/text_table.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/csv_cell.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::app {
namespace {

using columnar::ArrayPtr;

// A batch's values as text.
class Cells {
 public:
  explicit Cells(const arrow::RecordBatch& batch) {
    for (const ArrayPtr& column : batch.columns()) {
      values_.emplace_back(
          *texts_.emplace_back(columnar::ToText(columnar::WithBytesSpelled(column))));
    }
  }

  std::optional<std::string_view> At(int64_t row, int column) const {
    return texts_[column]->IsNull(row) ? std::nullopt : std::optional(values_[column][row]);
  }

 private:
  std::vector<ArrayPtr> texts_;
  std::vector<columnar::ValueBytes> values_;
};

// Gathers lines, so that a query which fails early prints none.
class LinePrinter : public RowPrinter {
 public:
  LinePrinter(bool for_terminal, Sink sink) : for_terminal_(for_terminal), sink_(std::move(sink)) {}

  bool Add(const arrow::RecordBatch& batch) final {
    Print(batch);
    return Flush();
  }
  void Finish() override { Flush(); }

 protected:
  virtual void Print(const arrow::RecordBatch& batch) = 0;

  void Append(std::string_view text) {
    if (for_terminal_) {
      pending_ += Printable(text);
    } else {
      pending_ += text;
    }
  }
  void AppendSafe(std::string_view text) { pending_ += text; }

 private:
  bool Flush() {
    open_ = open_ && sink_(pending_);
    pending_.clear();
    return open_;
  }

  bool for_terminal_;
  Sink sink_;
  std::string pending_;
  bool open_ = true;
};

// RFC 4180 with bare line feeds. Null is nothing, and empty text is a pair of quotes.
class CsvPrinter final : public LinePrinter {
 public:
  using LinePrinter::LinePrinter;

  void Start(const std::vector<std::string>& names) override {
    for (size_t i = 0; i < names.size(); ++i) {
      AppendCell(names[i]);
      AppendSafe(i + 1 < names.size() ? "," : "\n");
    }
  }

 private:
  void Print(const arrow::RecordBatch& batch) override {
    const Cells cells(batch);
    const int columns = batch.num_columns();
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      for (int column = 0; column < columns; ++column) {
        if (const auto cell = cells.At(row, column)) AppendCell(*cell);
        AppendSafe(column + 1 < columns ? "," : "\n");
      }
    }
  }

  void AppendCell(std::string_view text) {
    cell_.clear();
    columnar::AppendCsvCell(text, cell_);
    Append(cell_);
  }

  std::string cell_;
};

class JsonLinesPrinter final : public LinePrinter {
 public:
  using LinePrinter::LinePrinter;

  // A reader of JSON would keep only one of two equal keys.
  void Start(const std::vector<std::string>& names) override {
    std::set<std::string> taken(names.begin(), names.end());
    for (const std::string& name : names) {
      std::string key = name;
      for (int number = 1;
           std::ranges::contains(keys_, key) || (key != name && taken.contains(key)); ++number) {
        key = fmt::format("{}_{}", name, number);
      }
      keys_.push_back(std::move(key));
    }
  }

 private:
  void Print(const arrow::RecordBatch& batch) override {
    arrow::FieldVector fields;
    columnar::NestedParts parts{.length = batch.num_rows(), .children = batch.columns()};
    for (size_t i = 0; i < keys_.size(); ++i)
      fields.push_back(arrow::field(keys_[i], parts.children[i]->type()));
    const ArrayPtr lines = columnar::ToText(
        columnar::WithBytesSpelled(columnar::Assemble(arrow::struct_(fields), parts)));
    const columnar::ValueBytes values(*lines);
    for (int64_t row = 0; row < lines->length(); ++row) {
      Append(values[row]);
      AppendSafe("\n");
    }
  }

  std::vector<std::string> keys_;
};

// The first rows settle the widths.
class TablePrinter final : public LinePrinter {
 public:
  using LinePrinter::LinePrinter;

  void Start(const std::vector<std::string>& names) override { table_ = TextTable(names); }

  void Finish() override {
    AppendSafe(table_.Take() + fmt::format("({} row{})\n", rows_, rows_ == 1 ? "" : "s"));
    LinePrinter::Finish();
  }

 private:
  void Print(const arrow::RecordBatch& batch) override {
    constexpr int64_t kRowsToMeasure = 1000;
    for (int column = 0; column < batch.num_columns(); ++column) {
      const arrow::Type::type type = batch.column(column)->type_id();
      if (arrow::is_numeric(type) || arrow::is_decimal(type)) table_.AlignRight(column);
    }
    const Cells cells(batch);
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      TextTable::Row line;
      for (int column = 0; column < batch.num_columns(); ++column) {
        line.emplace_back(cells.At(row, column).value_or("NULL"));
      }
      table_.Add(std::move(line));
    }
    rows_ += batch.num_rows();
    if (rows_ >= kRowsToMeasure) AppendSafe(table_.Take());
  }

  TextTable table_{TextTable::Row()};
  int64_t rows_ = 0;
};

}  // namespace

std::unique_ptr<RowPrinter> RowPrinter::Make(Format format, bool for_terminal, Sink sink) {
  if (format == Format::kCsv) return std::make_unique<CsvPrinter>(for_terminal, std::move(sink));
  if (format == Format::kTable)
    return std::make_unique<TablePrinter>(for_terminal, std::move(sink));
  return std::make_unique<JsonLinesPrinter>(for_terminal, std::move(sink));
}

}  // namespace lakepact::app
