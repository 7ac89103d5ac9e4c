#include "formats/csv/adapter.h"

#include <algorithm>
#include <string>
#include <vector>

#include "formats/csv/csv.h"
#include "formats/csv/csv_cut.h"
#include "formats/csv/csv_header.h"
#include "formats/csv/csv_numbering.h"
#include "formats/csv/csv_split.h"
#include "formats/text/text_adapter.h"
#include "support/base/text.h"

namespace lakepact::source {
namespace {

// DOS programs end a text with this.
constexpr char kEndOfText = '\x1a';

size_t SizeOfWholeRecords(std::string_view text, const CsvSyntax& syntax) {
  if (IsUsual(syntax)) {
    std::vector<Span> misquoted;
    return CutCsv(text, syntax, /*at_end=*/false, misquoted);
  }
  size_t at = 0;
  for (CsvSplitter record(syntax); record.Split(text.substr(at), /*at_end=*/false);) {
    at += record.size();
  }
  return at;
}

class DelimitedFiles final : public TextAdapter {
 public:
  // `separator` is the one to try first.
  explicit DelimitedFiles(char separator) : separator_(separator) {}

  Heading ReadHeading(const OpenFile& file, const TextOptions& options) const override {
    TextBuffer head(file, options.encoding);
    const CsvHeader header = TakeCsvHeader(head, separator_, options);
    return {.columns = header.names, .numbering = DescribeNumbering(header, options)};
  }

  std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& options,
                               const Selection& selection, Input& /*input*/) const override {
    return OpenCsv(file, separator_, options, selection.columns, selection.part);
  }

 protected:
  bool EndsInsideRecord(const OpenFile& file, const TextOptions& options, std::string text,
                        ByteStream& rest) const override {
    const CsvSyntax syntax = SyntaxOf(file, options);
    while (true) {
      text.erase(0, SizeOfWholeRecords(text, syntax));
      // The reader refuses a record of this length itself.
      if (text.size() > kMaxQuotedSize) return false;
      const std::string more = ReadBytes(rest, std::max(kEndingBlockSize, text.size()));
      if (more.empty()) break;
      text += more;
    }
    if (text.ends_with(kEndOfText)) text.pop_back();
    // A quote that is still open after whole records is a stray one.
    if (text.ends_with('\n') && JudgeQuotes(text, 0, text.size() - 1, syntax) == Quotes::kStray) {
      return false;
    }
    // A line end is known to be whole once something else follows it.
    text.append(syntax.terminator.size() + 2, ' ');
    return !Trim(std::string_view(text).substr(SizeOfWholeRecords(text, syntax))).empty();
  }

 private:
  CsvSyntax SyntaxOf(const OpenFile& file, TextOptions options) const {
    options.notify = nullptr;
    TextBuffer head(file, options.encoding);
    CsvSyntax syntax = TakeCsvHeader(head, separator_, options).syntax;
    if (syntax.separator.empty()) syntax.separator = separator_;
    return syntax;
  }

  char separator_;
};

}  // namespace

const Adapter& CsvAdapter() {
  static const DelimitedFiles kAdapter(',');
  return kAdapter;
}

const Adapter& TsvAdapter() {
  static const DelimitedFiles kAdapter('\t');
  return kAdapter;
}

}  // namespace lakepact::source
