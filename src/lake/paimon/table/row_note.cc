#include "lake/paimon/table/row_note.h"

#include <arrow/util/base64.h>
#include <fmt/format.h>
#include <ranges>
#include <set>

#include "lake/paimon/masking.h"
#include "schemas/paimon/json_file.h"
#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/columnar/status.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

constexpr int kNoteVersion = 1;
// Every reader of the table parses its newest snapshot.
constexpr size_t kMaxPropertyBytes = 16 << 10;

std::string NotePath(const paimon::Store& store, std::string_view name) {
  return io::Join(store.root(), fmt::format("lakepact/notes/{}", io::BaseName(name)));
}

RowNote NoteFromJson(const Json& json) {
  paimon::CheckVersion(json, kNoteVersion);
  RowNote note;
  json.at("deliveries").get_to(note.deliveries.runs);
  for (const Json& gap : json.value("gaps", Json::array())) {
    note.deliveries.gaps[gap.at("file").get<std::string>()][gap.at("field").get<int>()] =
        columnar::Unwrap(arrow::util::base64_decode(gap.at("rows").get<std::string>()));
  }
  for (const Json& stored : json.at("moves")) {
    RowNote::Move& move = note.moves.emplace_back();
    move.from = paimon::FirstName(stored.at("from").get<std::string>());
    stored.at("to").get_to(move.to);
    stored.at("keptAndDeleted").get_to(move.kept_and_deleted);
  }
  return note;
}

}  // namespace

void AttachNote(const paimon::Store& store, const RowNote& note, paimon::CommitRequest& request) {
  Json json;
  json["version"] = kNoteVersion;
  json["deliveries"] = note.deliveries.runs;
  for (const auto& [file, gaps] : note.deliveries.gaps) {
    for (const auto& [field, rows] : gaps) {
      Json& stored = json["gaps"].emplace_back();
      stored["file"] = file;
      stored["field"] = field;
      stored["rows"] = arrow::util::base64_encode(rows);
    }
  }
  Json& moves = json["moves"] = Json::array();
  for (const RowNote::Move& move : note.moves) {
    Json& stored = moves.emplace_back();
    stored["from"] = move.from;
    stored["to"] = move.to;
    stored["keptAndDeleted"] = move.kept_and_deleted;
  }
  std::string text = JsonText(json);
  if (text.size() > kMaxPropertyBytes) {
    std::string name = NewUuid() + ".json";
    store.fs().Put(NotePath(store, name), text);
    text = std::move(name);
  }
  request.properties[kRowNoteProperty] = std::move(text);
}

void AttachDeliveries(const paimon::Store& store, Deliveries deliveries,
                      paimon::CommitRequest& request) {
  std::set<int> inputs;
  for (const auto& [name, runs] : deliveries.runs) inputs.insert_range(std::views::keys(runs));
  if (inputs.empty() || *inputs.rbegin() == 0) deliveries.runs.clear();
  // An overwrite always gets a note, which tells it from another writer's delete. The files that
  // such a delete adds hold old rows.
  if (deliveries.runs.empty() && deliveries.gaps.empty() && !request.replaced) return;
  AttachNote(store, {.deliveries = std::move(deliveries)}, request);
}

RowNote ReadNote(const paimon::Store& store, const std::string& property) {
  if (property.empty()) return {};
  if (property.starts_with('{')) {
    return paimon::ReadJsonFile(property, "the note of a commit to " + store.root(), NoteFromJson);
  }
  const std::string path = NotePath(store, property);
  return paimon::ReadJsonFile(store.fs().Read(path), path, NoteFromJson);
}

}  // namespace lakepact::table
