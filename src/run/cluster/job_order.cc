#include "run/cluster/job_order.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "check/masking/cipher.h"
#include "check/masking/mask_values.h"
#include "run/cluster/cluster_request.h"
#include "run/cluster/spread.h"
#include "support/base/ids.h"
#include "support/columnar/select.h"

namespace lakepact::distributed {
namespace {

using pipeline::Cipher;

std::vector<std::pair<std::string, size_t>> ListRules(const pipeline::Job& job) {
  std::vector<std::pair<std::string, size_t>> rules;
  for (const rules::Rule& rule : job.plan().rules())
    rules.emplace_back(rule.name, rule.test.index());
  return rules;
}

// Empty without a salt.
std::string Hashed(std::string_view text) {
  const std::optional<std::string> salt = table::FindSecret(table::Secret::kSalt);
  if (!salt) return "";
  const auto values = pipeline::HashWith(*salt, columnar::TextArray({text}));
  return std::string(columnar::ValueBytes(*values)[0]);
}

bool HasDriversKey(const JobOrder& order) {
  try {
    return Cipher(Cipher::Use::kDecrypt).Decrypt(order.encrypted_probe) == order.probe;
  } catch (const Error& error) {
    if (error.code() != codes::kMaskKey && error.code() != codes::kCannotDecrypt) throw;
    return false;
  }
}

[[noreturn]] void RefuseSecret(std::string_view variable) {
  throw Error(codes::kMaskKey, fmt::format("an executor does not have the driver's {}", variable),
              "set it alike in the environment of the driver and of every executor");
}

void CheckRules(const pipeline::Job& job, const JobOrder& order) {
  const auto own = ListRules(job);
  if (own == order.rules) return;
  const auto differs = std::ranges::mismatch(order.rules, own).in1;
  throw Error(codes::kInvalidArgument,
              fmt::format("an executor binds the rule {} otherwise than the driver",
                          differs == order.rules.end() ? own.back().first : differs->first),
              "put the files and tables that the contract refers to where every executor reaches "
              "them by the same name");
}

}  // namespace

void AddRules(const pipeline::Job& job, JobOrder& order) { order.rules = ListRules(job); }

void AddProbes(const pipeline::Job& job, JobOrder& order) {
  order.probe = NewUuid();
  for (const pipeline::AppliedMask& mask : pipeline::ListMasks(job.source().fields())) {
    if (mask.strategy == "hash") order.hashed_probe = Hashed(order.probe);
    if (mask.strategy == "encrypt" && table::FindSecret(table::Secret::kKey))
      order.encrypted_probe = Cipher(Cipher::Use::kEncrypt).Encrypt(order.probe);
  }
}

void WithJob(const Worker& worker, const JobOrder& order, const Share& share,
             const std::function<void(const OrderedJob&)>& use) {
  if (!order.hashed_probe.empty() && Hashed(order.probe) != order.hashed_probe)
    RefuseSecret("LAKEPACT_PII_SALT");
  if (!order.encrypted_probe.empty() && !HasDriversKey(order)) RefuseSecret("LAKEPACT_PII_KEY");
  const auto rows = OpenShare(worker, share);
  const pipeline::ShareOptions options{.survey = [&](const auto&) { return order.columns; },
                                       .rows_before = share.rows_before,
                                       .skips_headers = true};
  app::BindShipped(worker.fs, order.request, *rows, options, [&](const app::BoundJob& bound) {
    CheckRules(bound.job(), order);
    use({bound.job(), bound.filled().added, *rows});
  });
}

}  // namespace lakepact::distributed
