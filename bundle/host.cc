// conda's libraries look for certificates and time zones in the environment that they were built
// for. In the wheel and the archive, runtime.py points the calls concerned at these functions.

#include <curl/curl.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace {

// Debian, Ubuntu and Arch; Red Hat, Fedora and Amazon Linux; SUSE; the others.
constexpr const char* kTrustStores[] = {
    "/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

// Null if the variable is unset or empty.
const char* Setting(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && *value != '\0' ? value : nullptr;
}

std::filesystem::path FindShareFolder() {
  Dl_info self{};
  ::dladdr(static_cast<const void*>(kTrustStores), &self);
  std::error_code unknown;
  return std::filesystem::weakly_canonical(self.dli_fname, unknown).parent_path().parent_path() /
         "share";
}

// These are found at load time, since the library's name may be relative to the working folder.
// NOLINTBEGIN(bugprone-throwing-static-initialization): they throw only without memory.
const std::filesystem::path kShare = FindShareFolder();
const std::string kMozillaAuthorities = kShare / "cacert.pem";
const std::string kTimeZones = kShare / "zoneinfo";
// NOLINTEND(bugprone-throwing-static-initialization)

const char* Authorities() {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* const file = Setting(name)) return file;
  }
  for (const char* file : kTrustStores) {
    if (::access(file, F_OK) == 0) return file;
  }
  return kMozillaAuthorities.c_str();
}

// These are only defaults: a client that has a setting of its own applies it afterwards.
void TrustAuthorities(CURL* curl) {
  const char* const file = Authorities();
  curl_easy_setopt(curl, CURLOPT_CAINFO, file);
  curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, file);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

CURL* LakepactCurlInit() {
  CURL* const curl = curl_easy_init();
  if (curl != nullptr) TrustAuthorities(curl);
  return curl;
}

void LakepactCurlReset(CURL* curl) {
  curl_easy_reset(curl);
  TrustAuthorities(curl);
}

// ORC reads time zones from TZDIR, and cannot read any timestamp without them. Setting the variable
// would change it for the rest of the process too.
const char* LakepactOrcGetenv(const char* name) {
  const char* const value = Setting(name);
  return value == nullptr && std::string_view(name) == "TZDIR" ? kTimeZones.c_str() : value;
}
}
#pragma GCC visibility pop
