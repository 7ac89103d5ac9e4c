#include "sinks/all/connectors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>
#include <ranges>
#include <utility>

#include "lake/paimon/lsm/on_cluster.h"
#include "lake/paimon/table/key_router.h"
#include "lake/paimon/table/options.h"
#include "lake/paimon/table/write_messages.h"
#include "lake/paimon/table/writers.h"
#include "lake/views/publish.h"
#include "sinks/files/file_journal.h"
#include "sinks/files/file_sink.h"
#include "sinks/files/stored_files.h"
#include "sinks/history/history_write.h"
#include "sinks/paimon/paimon_log.h"
#include "sinks/paimon/stored_table.h"
#include "sinks/paimon/table_sink.h"

namespace lakepact::sink {
namespace {

constexpr Connector FileConnector(std::string_view name, std::string_view extension) {
  return {.name = name,
          .help = "files",
          .extension = extension,
          .abilities = {.locks = true},
          .open = OpenFileSink,
          .inspect = InspectFiles,
          .open_journal = OpenFileJournal};
}

// The first is the default.
constexpr std::array kConnectors = {
    Connector{.name = table::kPaimonConnector,
              .alias = "iceberg",
              .help = "a table that Paimon and Iceberg readers share",
              .abilities = {.is_table = true, .keeps_masks = true, .spreads = true},
              .open = OpenPaimonSink,
              .inspect = InspectPaimonTable,
              .open_journal = OpenPaimonJournal,
              .open_log = OpenPaimonLog,
              .root = PaimonRoot,
              .check_option = table::RefuseMisspeltOption,
              .publish = PublishPaimonTable,
              .open_writer = table::OpenPaimonWriter,
              .open_router = table::OpenPaimonRouter,
              .serve_upkeep = lsm::ServeUpkeep},
    FileConnector("parquet", ".parquet"),
    FileConnector("csv", ".csv"),
};

const Connector& ConnectorOf(const table::WriteOrder& order) {
  const Connector* const connector = FindConnector(order.connector);
  if (connector != nullptr && connector->abilities.spreads) return *connector;
  throw Error(codes::kInternal, "this sink has no writers for other processes");
}

}  // namespace

std::span<const Connector> Connectors() { return kConnectors; }

std::string ConnectorNames() {
  return fmt::to_string(fmt::join(std::views::transform(kConnectors, &Connector::name), "|"));
}

const Connector* FindConnector(std::string_view name) {
  for (const Connector& connector : kConnectors) {
    if (!name.empty() && (name == connector.name || name == connector.alias)) return &connector;
  }
  return nullptr;
}

const Connector& DefaultConnector() { return kConnectors.front(); }

Destination TableAt(table::Location location) {
  return {.connector = &DefaultConnector(), .table = std::move(location)};
}

std::unique_ptr<Sink> Open(FileSystem& fs, const Destination& destination, OpenOptions options,
                           Diagnostics& findings) {
  return destination.connector->open(fs, destination, std::move(options), findings);
}

std::unique_ptr<StoredTarget> Inspect(FileSystem& fs, const Destination& destination) {
  return destination.connector->inspect(fs, destination);
}

std::string DescribeConnectors() {
  std::vector<std::string> kinds;
  const auto are_alike = [](const Connector& a, const Connector& b) { return a.help == b.help; };
  for (const auto& alike : std::views::chunk_by(kConnectors, are_alike)) {
    kinds.push_back(fmt::format("{} for {}",
                                fmt::join(std::views::transform(alike, &Connector::name), " or "),
                                alike.front().help));
  }
  return fmt::to_string(fmt::join(kinds, ", or "));
}

Diagnostic DescribePublishFailure(const Error& error, std::string_view lead,
                                  const std::string& hint) {
  return publish::DescribeFailure(codes::kPublishFailed, error, lead, hint);
}

std::unique_ptr<table::Committer> NewCommitter(Sink& sink, const History& history,
                                               const table::WriteOptions& options, int max_lanes) {
  if (history.empty()) return sink.NewCommitter(options, max_lanes);
  return NewHistoryCommitter(sink, history, options);
}

std::unique_ptr<table::Writer> OpenWriter(FileSystem& fs, const table::WriteOrder& order,
                                          int lane) {
  const auto open = ConnectorOf(order).open_writer;
  if (order.history.empty()) return open(fs, order, lane);
  return OpenHistoryWriter(order, [&fs, open, order, lane](const table::WriteOptions& options) {
    table::WriteOrder derived = order;
    derived.options = options;
    return open(fs, derived, lane);
  });
}

std::unique_ptr<table::Router> OpenRouter(FileSystem& fs, const table::WriteOrder& order,
                                          table::Router::Post post) {
  if (order.history.empty()) return ConnectorOf(order).open_router(fs, order, std::move(post));
  return OpenHistoryRouter(std::move(post));
}

}  // namespace lakepact::sink
