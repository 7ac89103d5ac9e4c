#include "formats/csv/csv.h"

#include <arrow/array/builder_binary.h>
#include <arrow/csv/parser.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <limits>
#include <optional>
#include <utility>

#include "formats/csv/csv_cut.h"
#include "formats/csv/csv_header.h"
#include "formats/csv/csv_repeats.h"
#include "formats/csv/csv_split.h"
#include "formats/input/columns.h"
#include "formats/text/text_cursor.h"
#include "support/base/text.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

using arrow::csv::BlockParser;
using columnar::Check;
using Kind = CsvSplitter::Kind;
using Match = HeaderRepeats::Match;

std::shared_ptr<arrow::Array> BuildColumn(const BlockParser& parser, int field, bool empty_is_text,
                                          bool quotes_all) {
  int64_t bytes = 0;
  Check(parser.VisitColumn(field, [&](const uint8_t*, uint32_t size, bool) {
    bytes += size;
    return arrow::Status::OK();
  }));
  arrow::StringBuilder builder;
  Check(builder.Reserve(parser.num_rows()));
  Check(builder.ReserveData(bytes));
  Check(parser.VisitColumn(field, [&](const uint8_t* data, uint32_t size, bool quoted) {
    if (size == 0 && (quotes_all || !quoted) && !empty_is_text) {
      builder.UnsafeAppendNull();
    } else {
      builder.UnsafeAppend(data, static_cast<int32_t>(size));
    }
    return arrow::Status::OK();
  }));
  return columnar::Unwrap(builder.Finish());
}

bool HasValueFrom(const BlockParser& parser, size_t first) {
  bool found = false;
  for (auto field = static_cast<int32_t>(first); field < parser.num_cols(); ++field) {
    Check(parser.VisitColumn(field, [&](const uint8_t*, uint32_t size, bool) {
      found |= size > 0;
      return arrow::Status::OK();
    }));
  }
  return found;
}

// Arrow parses the blocks that are regular and in the usual syntax, and `CsvSplitter` the rest.
class CsvFormat final : public TextFormat {
 public:
  CsvFormat(std::string path, const CsvHeader& header, const TextOptions& options,
            const std::vector<std::string>& wanted, bool ends_file)
      : path_(std::move(path)),
        syntax_(header.syntax),
        options_(options),
        usual_(IsUsual(syntax_) && options.comment_rows.empty()),
        suspects_total_(options.suspects_total && ends_file),
        gives_text_(wanted.size() == 1 && wanted.front() == kRecordText),
        quotes_all_(header.quotes_all),
        width_(header.width),
        named_(header.names.size()),
        repeats_(header, /*loosely=*/options.suspects_total),
        filler_(syntax_.separator + " \t\r\n"),
        rows_cut_(header.rows) {
    for (const std::string& name : wanted) {
      fields_.push_back(gives_text_ ? std::nullopt : FindColumn(header.names, name));
      empty_is_text_.push_back(std::ranges::contains(options.empty_is_text, name));
    }
  }

  // The spans are misquoted records in the usual syntax, and comment rows in any other.
  size_t Cut(std::string_view text, bool at_end, TextBlock& block) override {
    block.spans.clear();
    if (usual_) {
      return CutCsv(text, syntax_, at_end, block.spans);
    }
    size_t at = 0;
    for (CsvSplitter record(syntax_); record.Split(text.substr(at), at_end); at += record.size()) {
      if (std::ranges::contains(options_.comment_rows, ++rows_cut_)) {
        block.spans.push_back({at, at + record.size()});
      }
    }
    return at;
  }

  void Parse(TextBlock& block, Batch& batch) const override {
    if (block.text.empty()) return;
    const size_t total = FindTotal(block);
    // A block that had to grow holds a very long record, and Arrow would note each of its fields.
    const bool has_grown = block.text.size() > std::max(options_.block_size, kMaxFields) + 1;
    if (usual_ && !gives_text_ && !has_grown && block.spans.empty() &&
        total == std::string_view::npos && CountRegularLines(block) &&
        ParseRegular(block.text, batch)) {
      return;
    }
    block.lines = CountLines(block.text);
    ParseAny(block, total, batch);
  }

  bool CanResume() const override {
    return options_.comment_rows.empty() && syntax_.terminator.empty();
  }

 private:
  // Where the file's last line starts, if it looks like a sum of the others.
  size_t FindTotal(const TextBlock& block) const {
    if (!block.last || !suspects_total_) return std::string_view::npos;
    const std::string_view text = block.text;
    const size_t begin = text.find_last_of("\r\n", text.find_last_not_of(filler_)) + 1;
    CsvSplitter record(syntax_);
    if (!record.Split(text.substr(begin), /*at_end=*/true)) return std::string_view::npos;
    std::vector<std::string> cells(record.width());
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = record.cell(i);
    return LooksLikeTotal(cells) ? begin : std::string_view::npos;
  }

  // False if lines end in CR, or if Arrow would keep one that repeats the header or has only spaces
  // and separators.
  bool CountRegularLines(TextBlock& block) const {
    const std::string_view text = block.text;
    if (text.find('\r') < std::min(text.find('\n'), text.size()) - 1) return false;
    const char separator = syntax_.separator.front();
    for (size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string_view::npos;
         at = end + 1) {
      const bool may_be_blank = text[at] == separator || text[at] == ' ' || text[at] == '\t';
      if (may_be_blank &&
          text.substr(at, end - at).find_first_not_of(filler_) == std::string_view::npos) {
        return false;
      }
      if (repeats_.MayMatch(text.substr(at))) return false;
      ++block.lines;
    }
    return true;
  }

  // False if a record is ragged, or has a value after the named columns.
  bool ParseRegular(std::string_view text, Batch& batch) const {
    arrow::csv::ParseOptions options;
    options.delimiter = syntax_.separator.front();
    options.quote_char = syntax_.quote.value_or('"');
    options.newlines_in_values = true;
    options.ignore_empty_lines = width_ > 1;
    BlockParser parser(options, static_cast<int32_t>(width_), /*first_row=*/0,
                       std::numeric_limits<int32_t>::max());
    uint32_t size = 0;
    if (!parser.Parse(text, &size).ok() || size != text.size()) return false;
    if (parser.num_rows() > 0 && HasValueFrom(parser, named_)) return false;
    batch.rows = parser.num_rows();
    for (size_t i = 0; batch.rows > 0 && i < fields_.size(); ++i) {
      const std::optional<size_t>& field = fields_[i];
      batch.columns.push_back(field ? BuildColumn(parser, *field, empty_is_text_[i], quotes_all_)
                                    : nullptr);
    }
    return true;
  }

  void ParseAny(TextBlock& block, size_t total, Batch& batch) const {
    const std::string_view text = block.text;
    std::vector<arrow::StringBuilder> builders(fields_.size());
    CsvSplitter record(syntax_);
    for (size_t at = 0; record.Split(text.substr(at), /*at_end=*/true); at += record.size()) {
      if (record.kind() == Kind::kBlank && !IsRowOfNulls(record)) continue;
      if (record.kind() == Kind::kComment) continue;
      if (!usual_ && std::ranges::binary_search(block.spans, at, {}, &Span::begin)) continue;
      const Match match = repeats_.Of(record);
      block.refusal = RefusalOf(record, match, at);
      if (block.refusal) return;
      const bool is_header = match == Match::kSame;
      if (is_header && width_ > 1) {
        block.skipped.push_back(batch.rows);
        continue;
      }
      auto [flaw, remedy] = FlawOf(record, at == total, is_header);
      for (size_t i = 0; i < fields_.size(); ++i) {
        const std::optional<size_t>& field = fields_[i];
        if (!field) continue;
        const bool null = !flaw.empty() || IsNull(record, *field, empty_is_text_[i]);
        Check(null ? builders[i].AppendNull() : builders[i].Append(record.cell(*field)));
      }
      if (gives_text_) Check(builders.front().Append(record.text()));
      if (!flaw.empty()) {
        batch.malformed.push_back({batch.rows, std::move(flaw), std::string(record.text())});
        block.flaws.push_back({at, remedy});
      }
      ++batch.rows;
    }
    for (size_t i = 0; batch.rows > 0 && i < fields_.size(); ++i) {
      batch.columns.push_back(fields_[i] || gives_text_ ? columnar::Unwrap(builders[i].Finish())
                                                        : nullptr);
    }
  }

  // A blank line is how writers spell null in a file of one column.
  bool IsRowOfNulls(const CsvSplitter& blank) const {
    return blank.width() == width_ && (width_ == 1 || options_.empty_rows != EmptyRows::kSkipped);
  }

  bool IsNull(const CsvSplitter& record, size_t field, bool empty_is_text) const {
    return record.is_null_sequence(field) ||
           (record.cell(field).empty() && (quotes_all_ || !record.is_quoted(field)) &&
            !empty_is_text);
  }

  static std::optional<TextBlock::Refusal> RefusalOf(const CsvSplitter& record, Match match,
                                                     size_t offset) {
    if (record.kind() == Kind::kUnclearQuotes) {
      return {{offset,
               "a quote opens a value of several lines, which may as well be rows of their own",
               "pass --quote '\"' if the file quotes its values, or else --quote none"}};
    }
    if (match != Match::kOtherOrder) return std::nullopt;
    return {{offset, "the line repeats the header with its columns in another order",
             "load the files that were joined, which may differ in order; if the line is data, set "
             "commentRows: [] in the contract's dialect"}};
  }

  // The text is empty for a sound record. A lone name may as well be a value, so it is not skipped.
  std::pair<std::string, Setting> FlawOf(const CsvSplitter& record, bool is_total,
                                         bool is_header) const {
    if (is_total) return {"the last line looks like a total", Setting::kTotalRow};
    if (is_header && options_.suspects_total) {
      return {"the line repeats the header", Setting::kTotalRow};
    }
    if (record.kind() == Kind::kBlank && width_ > 1 && options_.empty_rows == EmptyRows::kDoubted) {
      return {"the line has only separators, so it may be an empty row or a row of nulls",
              Setting::kEmptyRow};
    }
    return {FlawOfSyntax(record), Setting::kSeparator};
  }

  std::string FlawOfSyntax(const CsvSplitter& record) const {
    if (record.kind() == Kind::kMisquoted) {
      return "a quoted field does not end with its closing quote";
    }
    if (record.kind() == Kind::kTooWide) {
      return fmt::format("the line has more than {} fields", kMaxFields);
    }
    if (record.width() == width_) return FlawOfLastFields(record);
    return fmt::format("the line has {} field{} but the header has {}", record.width(),
                       record.width() == 1 ? "" : "s", width_);
  }

  // A value after the named columns is left out as an undeclared column is, unless there is no
  // contract or the contract quarantines such values.
  std::string FlawOfLastFields(const CsvSplitter& record) const {
    size_t field = named_;
    while (field < width_ && Trim(record.cell(field)).empty()) ++field;
    if (field >= width_) return {};
    if (options_.expected.empty() || options_.names_unnamed_columns) {
      return fmt::format("the line has a value in column {}, which has no name", field + 1);
    }
    if (options_.notify && !told_of_unnamed_.test_and_set()) {
      options_.notify(
          codes::kIrregularFile,
          fmt::format("{} has values after its last named column, which are not stored", path_),
          Setting::kNone);
    }
    return {};
  }

  std::string path_;
  CsvSyntax syntax_;
  const TextOptions& options_;
  bool usual_;
  bool suspects_total_;
  bool gives_text_;
  bool quotes_all_;
  size_t width_;
  // Fewer than `width_` if the header and the first row end in separators.
  size_t named_;
  mutable std::atomic_flag told_of_unnamed_;
  HeaderRepeats repeats_;
  // What a blank row consists of.
  std::string filler_;
  int64_t rows_cut_;
  std::vector<std::optional<size_t>> fields_;
  std::vector<bool> empty_is_text_;
};

}  // namespace

std::unique_ptr<Cursor> OpenCsv(const OpenFile& source, char separator, const TextOptions& options,
                                const std::vector<std::string>& wanted, const Part& part) {
  TextBuffer buffer(source, options.encoding);
  const CsvHeader header = TakeCsvHeader(buffer, separator, options);
  if (!part.is_whole()) buffer = TextBuffer(source, part);
  const bool ends_file = part.is_whole() || part.end == source.file->size();
  return NewTextCursor(std::move(buffer),
                       std::make_unique<CsvFormat>(source.path, header, options, wanted, ends_file),
                       header.lines, part.first_row, options);
}

}  // namespace lakepact::source
