// Some inputs of a `TableSource`, on their way to another process.

#include <ranges>
#include <roaring/roaring64map.hh>
#include <utility>

#include "sources/split.h"
#include "sources/tables/table_formats.h"

namespace lakepact::table {
LAKEPACT_WIRE(Piece, first, start, rows, holder);
}  // namespace lakepact::table

namespace lakepact::source {

LAKEPACT_WIRE(Operations, column, deletes, upserts);
LAKEPACT_WIRE(TableHandle, format, state);
LAKEPACT_WIRE(TableFile, path, size, rows, deletes, read_from, pieces, only, removes, borrowed,
              suffix, gaps);

namespace {

// A pointer does not cross, so the positions of `file.only` go beside it as a serialized bitmap.
struct SentFile {
  TableFile file;
  std::optional<std::string> only;
};
LAKEPACT_WIRE(SentFile, file, only);

struct SentTable {
  TableHandle table;
  std::vector<SentFile> files;
  TableFiles holders;
  Operations operations;
  std::optional<TableHandle> lender;
  std::map<size_t, size_t> lent_columns;
};
LAKEPACT_WIRE(SentTable, table, files, holders, operations, lender, lent_columns);

SentFile SendFile(const TableFile& file) {
  SentFile sent{.file = file};
  if (file.only) file.only->write(sent.only.emplace(file.only->getSizeInBytes(), '\0').data());
  return sent;
}

TableFile ReceiveFile(const SentFile& sent) {
  TableFile file = sent.file;
  if (sent.only) {
    file.only = std::make_shared<roaring::Roaring64Map>(
        roaring::Roaring64Map::readSafe(sent.only->data(), sent.only->size()));
  }
  return file;
}

}  // namespace

Split TableSource::MakeSplit(const std::vector<Part>& parts) const {
  Split split = NewSplit(kTablesConnector, inputs_, has_files() ? parts : std::vector<Part>());
  SentTable sent{.operations = operations_, .lent_columns = lent_columns_};
  TableFiles own;
  TableFiles borrowed;
  std::map<size_t, size_t> holder_places;
  for (const Part& part : split.parts) {
    TableFile& file = sent.files.emplace_back(SendFile(files_.at(part.input))).file;
    if (file.pieces.empty()) (file.borrowed ? borrowed : own).push_back(file);
    for (table::Piece& piece : file.pieces) {
      const auto [place, is_new] = holder_places.try_emplace(piece.holder, holder_places.size());
      if (is_new) sent.holders.push_back(holders_.at(piece.holder));
      piece.holder = place->second;
    }
  }
  own.append_range(sent.holders);
  sent.table = HandleFor(own);
  if (!borrowed.empty()) sent.lender = lender_->HandleFor(borrowed);
  split.state = Encode(sent);
  return split;
}

std::unique_ptr<TableSource> TableSource::OpenParts(FileSystem& fs, const Split& split) {
  auto sent = Decode<SentTable>(split.state);
  std::unique_ptr<TableSource> table = ReopenTable(fs, sent.table);
  table->holders_ = std::move(sent.holders);
  table->operations_ = std::move(sent.operations);
  if (sent.lender) table->Borrow(ReopenTable(fs, *sent.lender), std::move(sent.lent_columns));
  table->SetFiles({std::from_range, std::views::transform(sent.files, ReceiveFile)});
  return table;
}

}  // namespace lakepact::source
