#include "run/slice/other_sheets.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>

#include "formats/csv/csv_numbering.h"
#include "formats/input/companion_files.h"
#include "formats/input/fingerprint.h"
#include "run/plan/inputs.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

// A description is a letter for how it names the sheet, one for the members, and a digest.
constexpr size_t kLetters = 2;
constexpr char kByPattern = 'p';

char LetterOfMember(const std::string& member) {
  if (member.find_first_of("*?[{") != std::string::npos) return kByPattern;
  if (member.empty()) return 'x';
  return member.contains('/') ? 'f' : 'n';
}

bool HasSheets(const source::TakenFile& file) {
  return !file.numbering.empty() && !source::CsvNumbering::Parse(file.numbering);
}

// Whether both descriptions name one sheet, and in the same way, such as by name. They then mean
// the same sheet only if they are equal.
bool AreComparable(std::string_view a, std::string_view b) {
  return a.size() > kLetters && b.starts_with(a.substr(0, kLetters)) && a[1] != kByPattern;
}

// Whether a run that names only `member` reads no more than one that names nothing. A member's
// full name can also choose one that would be skipped.
bool IsWithinAllMembers(const std::string& member) {
  return LetterOfMember(member) == kByPattern ||
         (formats::FormatOfPath(member) &&
          std::ranges::none_of(Split(member, '/'), source::IsHiddenName));
}

// Nullopt if the file lies in a folder and lacks what the run asks for, since an old file must not
// stop the run that chooses a sheet or a member of a new one. Null if opening it gives findings.
std::optional<std::unique_ptr<source::Source>> OpenIfChosen(const SliceContext& context,
                                                            const source::FoundFile& file) {
  Diagnostics told_later;
  try {
    return OpenChosenFiles(context.fs, context.plan, {file.path}, told_later);
  } catch (const Error& error) {
    if (file.named || error.code() != codes::kNotFound) throw;
    return std::nullopt;
  }
}

Diagnostic MayShareMembers(const std::string& path) {
  return {.code = codes::kSourceChanged,
          .message = fmt::format("{} was loaded with another choice of members, which may include "
                                 "some of these",
                                 path),
          .hint = "to load these all the same, pass --load-mode full and a new --run-id"};
}

// Of a workbook's numbering, the part that tells the sheet. That of an archive is one digest.
std::string PlaceOfSheet(const std::string& numbering) {
  return numbering.substr(0, numbering.find('h'));
}

// Empty if the file at `location` has no such sheet, or is gone.
std::string PlaceOfNamedSheet(const SliceContext& context, const std::string& location) {
  const auto chosen = OpenIfChosen(context, {.path = location});
  return chosen && *chosen ? PlaceOfSheet((*chosen)->inputs().front().numbering) : "";
}

// One sheet of a file, however the runs that took it named it.
struct TakenSheet {
  /// Of the last of those runs.
  std::string description;
  std::string place;
  std::vector<const source::TakenFile*> files;
  bool has_due_rows = false;
  /// None of `files` stands for all of its rows yet.
  bool is_open = true;
};

// By location, the sheet that was taken last first.
std::map<std::string, std::vector<TakenSheet>> ListTakenSheets(const source::Checkpoint& checkpoint,
                                                               const Quarantined& quarantined) {
  std::map<std::string, std::vector<TakenSheet>> by_location;
  bool is_replaced = false;
  for (const source::PastRun& run : std::views::reverse(checkpoint.runs)) {
    const std::string description = run.settings ? run.settings->sheets : "";
    for (const source::TakenFile& file : run.intake.files) {
      if (!HasSheets(file)) continue;
      const std::string place = PlaceOfSheet(file.numbering);
      std::vector<TakenSheet>& sheets = by_location[file.location];
      auto sheet = std::ranges::find_if(sheets, [&](const TakenSheet& later) {
        return later.description == description ||
               (!AreComparable(later.description, description) && later.place == place);
      });
      if (sheet == sheets.end()) {
        sheet = sheets.insert(sheet, {.description = description, .place = place});
      }
      sheet->files.push_back(&file);
      sheet->has_due_rows |=
          sheet->is_open && !is_replaced && quarantined.contains({run.run_id, file.location});
      sheet->is_open &= !run.intake.is_replay() && file.earlier_rows > 0;
    }
    is_replaced |= run.intake.replaces_all;
  }
  return by_location;
}

}  // namespace

std::string DescribeSheets(const contract::Asset& asset, const TextFlags& flags) {
  const contract::Dialect& dialect = asset.text_format.dialect;
  const std::string& name = flags.sheet.empty() ? dialect.sheet_name : flags.sheet;
  const std::string& member = flags.member.empty() ? dialect.member : flags.member;
  const bool has_number = name.empty() && dialect.sheet_number != contract::Dialect().sheet_number;
  if (name.empty() && member.empty() && !has_number) return "";
  const std::string sheet = has_number ? fmt::to_string(dialect.sheet_number) : AsciiLower(name);
  const char letter = has_number ? 'i' : 'n';
  return fmt::format("{}{}{}", sheet.empty() ? 'x' : letter, LetterOfMember(member),
                     source::DigestText(fmt::format("{:?} {:?}", sheet, member)));
}

void ForgetOtherSheets(SliceContext& context, const std::vector<source::FoundFile>& files) {
  const std::string ours = DescribeSheets(context.plan.described, {});
  const auto asked_for_others = [&](const source::PastRun& run) {
    return run.settings && run.settings->sheets != ours;
  };
  if (std::ranges::none_of(context.checkpoint.runs, asked_for_others)) return;
  // A file may have moved since, so it is known by its name. Its own location comes first.
  std::map<std::string, const source::FoundFile*> listed;
  for (const source::FoundFile& file : files) {
    listed[LocationOf(file)] = &file;
    listed.try_emplace(std::string(io::BaseName(LocationOf(file))), &file);
  }
  const bool narrows = ours.starts_with('x') &&
                       IsWithinAllMembers(context.plan.described.text_format.dialect.member);
  const auto is_other = [&](std::string_view theirs, const source::TakenFile& taken) {
    if (!HasSheets(taken) || (theirs.empty() && narrows)) return false;
    auto found = listed.find(taken.location);
    if (found == listed.end()) found = listed.find(std::string(io::BaseName(taken.location)));
    if (found == listed.end()) return AreComparable(ours, theirs);
    const source::FoundFile& file = *found->second;
    const auto chosen = OpenIfChosen(context, file);
    if (!chosen) return false;
    if (AreComparable(ours, theirs)) return true;
    const std::unique_ptr<source::Source>& opened = *chosen;
    if (!opened || opened->inputs().front().numbering == taken.numbering) return false;
    const bool is_workbook =
        !formats::IsNamedLikeArchive(file.path) &&
        Takes(opened->inputs().front().format.value(), formats::Option::kSheet);
    if (!is_workbook && !context.findings.has_errors()) {
      context.findings.Add(MayShareMembers(file.path));
    }
    return true;
  };
  for (source::PastRun& run : context.checkpoint.runs) {
    if (!asked_for_others(run)) continue;
    std::erase_if(run.intake.files, std::bind_front(is_other, run.settings->sheets));
  }
}

std::set<std::string> KeepSheetsToReplay(SliceContext& context, const TextFlags& flags,
                                         const Quarantined& quarantined) {
  const bool names_one = !flags.sheet.empty() || !flags.member.empty();
  const std::string ours = names_one ? DescribeSheets(context.plan.described, flags) : "";
  std::set<std::string> undecided;
  std::set<const source::TakenFile*> others;
  for (auto& [location, sheets] : ListTakenSheets(context.checkpoint, quarantined)) {
    for (const TakenSheet& sheet : sheets) others.insert_range(sheet.files);
    std::erase_if(sheets, [&](const TakenSheet& sheet) {
      return AreComparable(ours, sheet.description) && sheet.description != ours;
    });
    if (sheets.empty()) continue;
    auto chosen = std::ranges::find(sheets, true, &TakenSheet::has_due_rows);
    if (names_one && sheets.size() > 1) {
      chosen = std::ranges::find(sheets, ours, &TakenSheet::description);
      if (chosen == sheets.end()) {
        chosen =
            std::ranges::find(sheets, PlaceOfNamedSheet(context, location), &TakenSheet::place);
      }
    }
    const bool is_named = names_one && chosen != sheets.end();
    if (chosen == sheets.end()) chosen = std::ranges::find(sheets, true, &TakenSheet::has_due_rows);
    if (chosen == sheets.end()) chosen = sheets.begin();
    if (!is_named && std::ranges::count(sheets, true, &TakenSheet::has_due_rows) > 1) {
      undecided.insert(location);
    }
    for (const source::TakenFile* const file : chosen->files) others.erase(file);
  }
  for (source::PastRun& run : context.checkpoint.runs) {
    // The test sees each file before it is moved.
    std::erase_if(run.intake.files, [&](const auto& file) { return others.contains(&file); });
  }
  return undecided;
}

std::vector<std::string> PathsWithNamedSheet(const SliceContext& context,
                                             const std::vector<source::FoundFile>& files) {
  std::vector<std::string> paths;
  if (DescribeSheets(context.plan.described, {}).empty()) return paths;
  for (const source::FoundFile& file : files) {
    if (OpenIfChosen(context, file)) paths.push_back(file.path);
  }
  return paths;
}

}  // namespace lakepact::app
