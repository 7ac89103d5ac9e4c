#include "front/tables/record_values.h"

#include <algorithm>
#include <cctype>

#include "lake/paimon/table/run_edits.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/upkeep/references.h"
#include "schemas/paimon/json_file.h"
#include "sinks/files/file_store.h"
#include "sources/checkpoint/intake.h"
#include "support/base/json.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using Texts = std::vector<std::string>;

// So that erasing ann@example.com leaves joann@example.com alone.
bool StandsAlone(std::string_view text, size_t begin, size_t end) {
  const auto is_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  return !is_word(begin - 1) && !is_word(end);
}

bool Erase(const Texts& texts, std::string& from) {
  bool changed = false;
  for (const std::string& text : texts) {
    for (size_t at = from.find(text); at != std::string::npos; at = from.find(text, at + 1)) {
      if (!StandsAlone(from, at, at + text.size())) continue;
      from.replace(at, text.size(), source::kErasedText);
      at += source::kErasedText.size() - 1;
      changed = true;
    }
  }
  return changed;
}

// Edits texts alone, and never a key that gives the JSON its meaning.
bool ErasePaths(const Texts& texts, Json& json) {
  if (json.is_string()) return Erase(texts, json.get_ref<std::string&>());
  if (!json.is_structured()) return false;
  bool changed = false;
  for (Json& child : json) changed |= ErasePaths(texts, child);
  if (!json.is_object()) return changed;
  Json renamed = Json::object();
  for (const auto& item : json.items()) {
    std::string key = item.key();
    if (key.contains('/')) changed |= Erase(texts, key);
    renamed[key] = std::move(item.value());
  }
  json = std::move(renamed);
  return changed;
}

// `edit` says whether it changed the JSON in `text`. Any other text stays as it is.
template <typename Edit>
bool EditJson(std::string& text, Edit edit) {
  Json json = TryReadJson(text);
  if (!json.is_object() || !edit(json)) return false;
  text = JsonText(json);
  return true;
}

bool ForgetRule(const Texts& texts, Json& rule) {
  bool changed = rule.erase("repeated_keys") > 0;
  if (rule.value("reason", "").starts_with("repeated: ")) changed |= rule.erase("reason") > 0;
  const std::string unit = rule.value("unit", "");
  if (Json& value = rule["value"];
      !value.is_null() && !value.is_boolean() && unit != "rows" && unit != "percent") {
    value = nullptr;
    changed = true;
  }
  if (rule.contains("examples")) changed |= ErasePaths(texts, rule["examples"]);
  return changed;
}

bool ForgetProperties(const Texts& texts, std::map<std::string, std::string>& properties) {
  bool changed = false;
  for (const char* const name : {table::kIntakeProperty, table::kOverwriteProperty}) {
    const auto found = properties.find(name);
    if (texts.empty() || found == properties.end()) continue;
    changed |= EditJson(found->second, [&](Json& json) { return ErasePaths(texts, json); });
  }
  return changed;
}

bool Forget(const Texts& texts, table::CommittedRun& run) {
  const bool changed = EditJson(run.note, [&](Json& outcome) {
    bool any = false;
    for (Json& rule : outcome["rules"]) any |= ForgetRule(texts, rule);
    return any;
  });
  return ForgetProperties(texts, run.run.properties) || changed;
}

void ForgetInSnapshots(const paimon::Store& store, const Texts& texts) {
  std::vector<upkeep::Root> roots = upkeep::SnapshotRoots(store);
  roots.append_range(upkeep::TagRoots(store));
  for (upkeep::Root& root : roots) {
    const auto copy = root.snapshot.properties.find(table::kRecordedProperty);
    if (copy == root.snapshot.properties.end()) continue;
    const bool changed = EditJson(copy->second, [&](Json& json) {
      auto properties = json.get<std::map<std::string, std::string>>();
      const bool any = ForgetProperties(texts, properties);
      json = properties;
      return any;
    });
    if (changed) store.fs().Put(root.path, paimon::SerializeSnapshot(root.snapshot));
  }
}

}  // namespace

int64_t ForgetRecordedValues(const paimon::Store& store, const std::vector<std::string>& texts,
                             bool dry_run) {
  FileSystem& fs = store.fs();
  if (!dry_run && !texts.empty()) ForgetInSnapshots(store, texts);
  const int64_t count = table::EditRecords(store, std::bind_front(Forget, texts), dry_run);
  if (dry_run) return count;
  // An earlier version kept digests of the files' names there.
  if (const std::string index = io::Join(store.root(), "lakepact/taken"); fs.Stat(index)) {
    fs.Delete(index);
  }
  return count;
}

int64_t ForgetRecordedValues(const std::string& path, const std::vector<std::string>& texts,
                             bool dry_run) {
  return sink::FileStore(path, [] {}).EditRuns(std::bind_front(Forget, texts), dry_run);
}

}  // namespace lakepact::app
