// The host's memory that a non-blocking transfer has borrowed. It is the device's until the host has waited.
// All of these need the HostLock.
#pragma once

#include "devices/emulator/host/order.h"
#include "devices/emulator/host/rows.h"

namespace kcheck::emulator {

// Before a command reads or writes there. It finds races, and hands over the results that the command
// follows.
void NoteHostAccess(const Rows& host, bool writes, const std::shared_ptr<const CommandOrder>& command);

// The command has read `host`, which must stay as it is.
void LendSource(const Rows& host, const std::shared_ptr<const CommandOrder>& command);
// `host` holds the command's results. It gets poison instead, and them at the wait. `changed` is called
// after both.
void LendTarget(const Rows& host, const std::shared_ptr<const CommandOrder>& command,
                std::function<void()> changed);

// At the exit: results that nothing has waited for.
void ReportUnawaitedResults();

}  // namespace kcheck::emulator
