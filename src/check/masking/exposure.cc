#include "check/masking/exposure.h"

#include <fmt/format.h>
#include <algorithm>

#include "check/masking/masks.h"
#include "contract/masks.h"
#include "contract/storage_type.h"
#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/sql/lineage.h"

namespace lakepact::pipeline {
namespace {

using contract::Field;
using transform::Flow;
using transform::kPartMark;
using transform::Names;

bool Holds(std::string_view whole, std::string_view part) {
  return part.starts_with(whole) &&
         (part.size() == whole.size() || part[whole.size()] == kPartMark);
}

bool Overlap(const Names& ours, const Names& theirs) {
  return std::ranges::any_of(ours, [&](const std::string& a) {
    return std::ranges::any_of(theirs,
                               [&](const std::string& b) { return Holds(a, b) || Holds(b, a); });
  });
}

Names OriginsOf(const Field& field, const Flow& flow) {
  const std::string name = AsciiLower(field.stored_name());
  const auto found = flow.lineage().find(name);
  return found == flow.lineage().end() ? Names{name} : found->second;
}

// The masked fields that a step fills from this one.
std::vector<const Field*> FedBy(const Field& field, const Flow& flow) {
  std::vector<const Field*> fed;
  for (const Field& other : flow.asset().fields) {
    if (&other != &field && HoldsAMask(other) &&
        Overlap({AsciiLower(field.stored_name())}, OriginsOf(other, flow)))
      fed.push_back(&other);
  }
  return fed;
}

// `trim`, `upper` or a cast would leave the value there, perhaps in a form that no test could find.
bool CanRemove(std::string_view sql) {
  const std::string lower = AsciiLower(sql);
  return lower.contains("replace") || lower.contains("json_merge_patch");
}

bool Scrubs(const contract::Transformation& step, const std::string& name, const Names& secret,
            Flow& flow) {
  if (const auto* const derive = std::get_if<contract::step::Derive>(&step.operation)) {
    if (!EqualsIgnoreAsciiCase(derive->output, name)) return false;
    const sql::RestrictedSql parsed = flow.Parse(derive->expression);
    return CanRemove(derive->expression) ||
           (!parsed.has_wildcard && !Overlap(parsed.names, secret));
  }
  const auto* const query = std::get_if<contract::step::Sql>(&step.operation);
  if (query == nullptr || !CanRemove(query->query)) return false;
  const auto derivations = sql::FindDerivations(flow.connection(), flow.Parse(query->query).text);
  return derivations && derivations->contains(AsciiLower(name));
}

std::string LowerText(const transform::Column& column) {
  return fmt::format("lower(trim({}))", transform::AsText(column.sql, column.type));
}

void SetAsideUnscrubbed(const Field& field, const Names& origins, Flow& flow) {
  const std::string text = LowerText(*flow.Find(field.stored_name()));
  std::string failing = "false";
  for (const Field& masked : flow.asset().fields) {
    const transform::Column* const column = flow.Find(masked.stored_name());
    if (column == nullptr || !HoldsAMask(masked) || !Overlap(origins, OriginsOf(masked, flow)))
      continue;
    failing += fmt::format(" OR ({1} <> '' AND contains({0}, {1}))", text, LowerText(*column));
  }
  flow.SetAside({field.stored_name() + ".scrubbed", "free of the masked value that it gave"},
                failing);
}

Diagnostic Leak(const Field& field, const std::string& name, const std::vector<const Field*>& fed) {
  const std::string cause =
      fed.empty() ? "may fill it from a masked column's real values"
                  : fmt::format("fills the masked column \"{}\" from it", fed[0]->stored_name());
  return At(field.origin,
            {.code = codes::kMaskConflict,
             .message = fmt::format("\"{}\" has no mask, but a transformation {}", name, cause),
             .hint = fmt::format("give it a mask too, or pass --mask {}=none to store it as it is",
                                 name)});
}

// The names by which the steps that fill these fields may pick a member of an object.
Names MembersReadFor(const std::vector<const Field*>& fed, Flow& flow) {
  Names names;
  for (const Field* const field : fed) {
    const Names origins = OriginsOf(*field, flow);
    for (const std::string& origin : origins) {
      for (const std::string_view part : Split(origin, kPartMark)) names.insert(AsciiLower(part));
    }
    for (const contract::Transformation& step : flow.asset().execution.transformations) {
      const auto* const derive = std::get_if<contract::step::Derive>(&step.operation);
      if (derive != nullptr && origins.contains(AsciiLower(derive->output)))
        names.merge(flow.Parse(derive->expression).names);
      if (const auto* const query = std::get_if<contract::step::Sql>(&step.operation))
        names.merge(flow.Parse(query->query).names);
    }
  }
  return names;
}

// A mask on one member of an object does not cover another that feeds a masked column.
void RefuseOpenMembers(const Field& field, const std::string& name, const Names& read,
                       const std::vector<const Field*>& fed, Diagnostics& findings) {
  if (field.mask != contract::Mask::kNone || IsOpenOnRequest(field)) return;
  if (field.type.children.empty() && read.contains(AsciiLower(field.stored_name())))
    findings.Add(Leak(field, name, fed));
  for (int i = 0; i < std::ssize(field.type.children); ++i) {
    RefuseOpenMembers(field.type.children[i], name + contract::ChildSuffix(field.type, i), read,
                      fed, findings);
  }
}

}  // namespace

Names FindSecrets(const Flow& flow) {
  Names roots;
  for (const Field& field : flow.asset().fields) {
    if (HoldsAMask(field)) roots.merge(OriginsOf(field, flow));
  }
  // What is computed from a column that is stored in the open is no secret either.
  std::erase_if(roots, [&](const std::string& root) {
    const Field* const field = flow.Declared(root);
    return field != nullptr && IsOpenOnRequest(*field);
  });
  Names secret;
  for (const auto& [name, origins] : flow.lineage()) {
    if (Overlap(origins, roots)) secret.insert(name);
  }
  return secret;
}

bool IsExposed(const Field& field, const Names& secret) {
  return !HoldsAMask(field) && !IsOpenOnRequest(field) &&
         secret.contains(AsciiLower(field.stored_name()));
}

void GuardSecrets(Flow& flow, Diagnostics& findings) {
  const Names secret = FindSecrets(flow);
  for (const Field& field : flow.asset().fields) {
    if (!secret.contains(AsciiLower(field.stored_name())) ||
        flow.Find(field.stored_name()) == nullptr) {
      continue;
    }
    const std::vector<const Field*> fed = FedBy(field, flow);
    if (!IsExposed(field, secret)) {
      RefuseOpenMembers(field, field.stored_name(), MembersReadFor(fed, flow), fed, findings);
      continue;
    }
    const auto scrubs = [&](const contract::Transformation& step) {
      return Scrubs(step, field.stored_name(), secret, flow);
    };
    if (!fed.empty() && std::ranges::any_of(flow.asset().execution.transformations, scrubs)) {
      SetAsideUnscrubbed(field, OriginsOf(field, flow), flow);
    } else {
      findings.Add(Leak(field, field.stored_name(), fed));
    }
  }
}

}  // namespace lakepact::pipeline
