#pragma once

#include "front/cli/command.h"

namespace lakepact::cli {

Command CheckCommand();
Command RunCommand();
Command InitCommand();
Command QueryCommand();
Command StatusCommand();
Command DecryptCommand();
Command TableCommand();
Command TableCreateCommand();
Command TableWriteCommand();
Command TableDeleteCommand();
Command TableDropCommand();
Command TableRenameCommand();
Command TableCopyCommand();
Command TableCompactCommand();
Command TableAlterCommand();
Command TableTagCommand();
Command TableRollbackCommand();
Command TableExpireCommand();
Command TableMaintainCommand();
Command TablePurgeCommand();
Command TableMaskCommand();
Command TableListCommand();
Command TableDescribeCommand();
Command TableHistoryCommand();
Command TablePublishCommand();
Command TableVerifyCommand();
Command TableRepairCommand();

}  // namespace lakepact::cli
