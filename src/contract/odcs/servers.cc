#include <algorithm>

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

Server::Kind ServerKindOf(std::string_view type) {
  static constexpr std::string_view kFiles[] = {"local", "file", "s3",   "azure", "adls",
                                                "gcs",   "gs",   "sftp", "ftp",   "hdfs"};
  static constexpr std::string_view kStreams[] = {"kafka", "kinesis", "pubsub"};
  if (FindName(type, kFiles)) return Server::Kind::kLanding;
  return FindName(type, kStreams) ? Server::Kind::kStream : Server::Kind::kTable;
}

}  // namespace

std::vector<Server> ReadServers(const Node& list, Reader& reader) {
  static constexpr std::string_view kModelled[] = {"server", "type", "environment", "format"};
  std::vector<Server> servers;
  for (const Node& node : reader.Mappings(list)) {
    Server& server = servers.emplace_back(Server{.name = reader.Text(node["server"]),
                                                 .type = reader.Text(node["type"]),
                                                 .kind = ServerKindOf(node["type"].text()),
                                                 .environment = reader.Text(node["environment"]),
                                                 .format = reader.Text(node["format"]),
                                                 .carried = Carry(node, kModelled),
                                                 .origin = node.origin()});
    for (const std::string_view key : {"location", "path", "dataset", "catalog", "project"}) {
      if (server.path.empty()) server.path = node[key].text();
    }
  }
  return servers;
}

bool IsProduction(const Server& server) {
  static constexpr std::string_view kNames[] = {"prod", "production"};
  return FindName(server.environment.empty() ? server.name : server.environment, kNames)
      .has_value();
}

const Server* DefaultServer(const Contract& contract) {
  if (contract.servers.empty()) return nullptr;
  const auto found = std::ranges::find_if(contract.servers, IsProduction);
  return found == contract.servers.end() ? contract.servers.data() : &*found;
}

}  // namespace lakepact::contract::odcs
