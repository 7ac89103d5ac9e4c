#include <memory>

#include "front/cli/core/commands.h"
#include "front/cli/output.h"

namespace lakepact::cli {
namespace {

// Each script asks the program itself (see front/cli/completion.h), so none can fall behind the
// commands.

constexpr std::string_view kBash = R"script(# Completes lakepact in bash.
_lakepact() {
  local words=() glue=0 i word rest=${COMP_LINE:0:COMP_POINT} answer
  # Bash also splits at "=" and ":", so join the pieces that no space parts.
  for ((i = 0; i <= COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    [[ $i -gt 0 && $rest != [[:space:]]* ]] && glue=1 || glue=0
    rest=${rest#"${rest%%[![:space:]]*}"}
    ((i == COMP_CWORD)) && word=$rest
    rest=${rest:${#word}}
    if ((glue)); then words[${#words[@]} - 1]+=$word; else words+=("$word"); fi
  done
  local lead=${words[${#words[@]} - 1]%"$2"}
  mapfile -t answer < <("${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2> /dev/null)
  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      for word in "${answer[@]:1}"; do
        word=${word%%$'\t'*}
        COMPREPLY+=("${word#"$lead"}")
      done
      ;;
  esac
}
complete -F _lakepact lakepact
)script";

constexpr std::string_view kZsh = R"script(#compdef lakepact
# Completes lakepact in zsh.
_lakepact() {
  local program=${(Q)words[1]}
  local -a answer candidates
  answer=("${(@f)$("${program/#\~\//$HOME/}" __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2> /dev/null)}")
  case $answer[1] in
    files) compset -P 1 '--*='; _files ;;
    folders) compset -P 1 '--*='; _files -/ ;;
    words)
      candidates=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
      _describe lakepact candidates
      ;;
  esac
}
if [[ $funcstack[1] == _lakepact ]]; then _lakepact "$@"; else compdef _lakepact lakepact; fi
)script";

constexpr std::string_view kFish = R"script(# Completes lakepact in fish.
function __lakepact_ask
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l typed (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex -- '^~/' "$HOME/" $words[1])
    set -e words[1]
    set -g __lakepact_answer ($program __complete $words "$typed" 2>/dev/null)
    test "$__lakepact_answer[1]" = $argv[1]
end
complete -c lakepact -e
complete -c lakepact --no-files
complete -c lakepact -n '__lakepact_ask files' --force-files
complete -c lakepact -n '__lakepact_ask folders' -a '(__fish_complete_directories (commandline -ct))'
complete -c lakepact -n '__lakepact_ask words' -a '$__lakepact_answer[2..]'
)script";

}  // namespace

Command CompletionCommand() {
  const auto shell = std::make_shared<std::string>();
  return {.name = "completion",
          .summary = "Print the script that completes commands in a shell",
          .example = "source <(lakepact completion bash)",
          .options = {{.names = "shell",
                       .placeholder = "bash|zsh|fish",
                       .help = "The shell",
                       .target = shell.get(),
                       .required = true,
                       .choices = {"bash", "zsh", "fish"}}},
          .run = [shell] {
            PrintResult(*shell == "bash" ? kBash : *shell == "zsh" ? kZsh : kFish);
            return Exit::kDone;
          }};
}

}  // namespace lakepact::cli
