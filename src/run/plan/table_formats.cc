#include "run/plan/table_formats.h"

#include <roaring/roaring64map.hh>

namespace lakepact::app {

distributed::TableRows DescribeRows(const TableFile& file) {
  if (file.removes) {
    throw Error(codes::kUnsupported,
                "on a cluster, carrying over a source table's deletes is not supported",
                "run it without the cluster");
  }
  distributed::TableRows rows{.path = file.path,
                              .rows = file.rows,
                              .deletes = file.deletes,
                              .pieces = file.pieces,
                              .gaps = file.gaps};
  if (file.only) {
    rows.only.resize(file.only->getSizeInBytes());
    file.only->write(rows.only.data());
  }
  return rows;
}

TableFile FromDescription(const distributed::TableRows& rows) {
  TableFile file{.path = rows.path,
                 .rows = rows.rows,
                 .deletes = rows.deletes,
                 .pieces = rows.pieces,
                 .gaps = rows.gaps};
  if (!rows.only.empty()) {
    file.only = std::make_shared<datafile::RowMask>(
        datafile::RowMask::readSafe(rows.only.data(), rows.only.size()));
  }
  return file;
}

}  // namespace lakepact::app
