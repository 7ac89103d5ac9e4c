#include "front/tables/masking.h"

#include <memory>
#include <mutex>
#include <optional>

#include "check/masking/cipher.h"
#include "support/base/text.h"

namespace lakepact::app {

std::function<std::string(std::string_view)> NewDecrypter() {
  struct State {
    std::mutex mutex;
    std::optional<pipeline::Cipher> cipher;
  };
  return [state = std::make_shared<State>()](std::string_view value) {
    const std::lock_guard lock(state->mutex);
    if (!state->cipher) state->cipher.emplace(pipeline::Cipher::Use::kDecrypt);
    return EscapeInvalidUtf8(state->cipher->Decrypt(value));
  };
}

}  // namespace lakepact::app
