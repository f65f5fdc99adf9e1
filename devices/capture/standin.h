// The real library behind a stand-in or a wrapper.
#pragma once

#include "devices/capture/driver.h"

namespace kcheck::capture {

// Null where the library lacks it.
void* DriverSymbol(const char* name);
// What Driver() gives.
cl_icd_dispatch& DriverTable();

}  // namespace kcheck::capture
