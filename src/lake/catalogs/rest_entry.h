#pragma once

#include <optional>
#include <string>

#include "lake/catalogs/catalog.h"
#include "lake/catalogs/rest_client.h"

namespace lakepact::catalog {

/// The requests that concern one table of a REST catalog. Each throws Error with kIo if the catalog
/// is down or refuses.
class RestEntry {
 public:
  /// Signs in. Both arguments must outlive this.
  RestEntry(const RestOptions& options, const TableName& name);

  const RestClient& client() const { return client_; }
  /// The table's name in messages.
  const std::string& title() const { return title_; }

  std::optional<Entry> Load();
  /// Deletes no file.
  void Drop();
  /// The UUID for a new entry; nullopt if a racer has made one. An ordinary creation would renumber
  /// the fields, whereas the commit of a staged table keeps the ids that it is given.
  std::optional<std::string> Stage(const iceberg::TableMetadata& table);
  /// Sends a commit once, and leaves the reply to the caller.
  HttpReply Send(const std::string& request);
  /// The table in the reply to an attempt to do `action`.
  Entry EntryIn(const HttpReply& reply, const std::string& action) const;

 private:
  void EnsureNamespace();

  const TableName& name_;
  RestClient client_;
  std::string title_;
  std::string namespace_path_;
  std::string table_path_;
  bool name_was_taken_ = false;
};

}  // namespace lakepact::catalog
