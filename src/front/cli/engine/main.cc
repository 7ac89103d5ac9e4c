#include "front/cli/engine/commands.h"
#include "support/cloud/storage.h"

int main(int argc, char** argv) {
  namespace cli = lakepact::cli;
  const int status =
      cli::Main({cli::CheckCommand(), cli::RunCommand(), cli::InitCommand(), cli::QueryCommand(),
                 cli::StatusCommand(), cli::DecryptCommand(), cli::TableCommand()},
                argc, argv);
  lakepact::cloud::ShutDown();
  return status;
}
